#pragma once

#include <functional>
#include <vector>

#include "host/core/interval.hpp"
#include "host/engine/engine.hpp"

// Cuts a line of sorted tiles into buckets, by key and then by position. It needs no device.
namespace tilecl::detail {

struct SortedLine {
  std::int64_t size = 0;
  std::int64_t tile_items = 0;        ///< Of every tile but the last.
  std::vector<Interval> own_tiles{};  ///< Those that this rank holds, in their order.
  /// The key of an item of those tiles, as a number that has its order.
  std::function<std::uint64_t(std::int64_t item)> key_at{};
};

/// No bucket is empty, or larger than a tile.
struct BucketPlan {
  std::vector<std::int64_t>
      starts;  ///< Where each bucket starts in the sorted line, and last where they end.
  std::int64_t tile_items = 0;
  std::int64_t first_own = 0;  ///< This rank's buckets are the run that the scheduler gives it.
  /// For each tile, where each of this rank's buckets starts within it, and last where they end.
  std::vector<std::vector<std::uint32_t>> cuts{};

  std::int64_t count() const { return std::ssize(starts) - 1; }
  /// One of this rank's buckets has a piece of every tile.
  std::vector<Interval> pieces_of(std::int64_t bucket) const;
};

/// Every rank calls it, between passes. The samples that it reads grow in proportion to the tiles.
BucketPlan plan_buckets(Engine& engine, const SortedLine& line);

}  // namespace tilecl::detail
