#pragma once

#include "host/passes/buckets.hpp"

// The driver's exchange pass, for a sort that passes one buffer. It sorts each tile, and routes its items to
// buckets that it sorts in turn. The buckets are cut on key and position, so they are even whatever the keys.
namespace tilecl::detail {

/// Maps a key's bytes to a number that has the key's order.
using OrderedBits = std::function<std::uint64_t(std::uint64_t raw)>;

/// `sort` has to be stable. Call it under the engine's lock.
std::vector<Array> exchange(const std::vector<Array>& lines, const OrderedBits& order, const TileSort& sort);

}  // namespace tilecl::detail
