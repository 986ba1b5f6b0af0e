#pragma once

#include <functional>

#include "host/graph/node.hpp"

// The driver's exchange pass, for a sort that passes one buffer. It sorts each tile, and routes its items to
// buckets that it sorts in turn. The buckets are cut on key and position, so they are even whatever the keys.
namespace tilecl::detail {

/// Sorts lines that fit a buffer, stably, by the first of them.
using TileSort = std::function<void(std::vector<Array>& lines)>;
/// The order of the keys, given an item's bytes.
using Rank = std::function<std::uint64_t(std::uint64_t raw)>;

/// Call it under the engine's lock.
std::vector<Array> exchange(const std::vector<Array>& lines, const Rank& rank, const TileSort& sort);

}  // namespace tilecl::detail
