#pragma once

#include "host/cluster/prefix_tree.hpp"
#include "host/passes/tile_walk.hpp"

namespace tilecl::detail {

/// One rank's part of a scan that several share.
struct ScanPlan {
  /// One for each line, or band of columns, that passes through tiles of its own.
  std::vector<Chain> chains;
  /// This rank's pieces of all the chains, in their order. Each is some tiles that follow each other.
  std::vector<std::vector<Box>> pieces;
};

/// A single line that has a deal needs no look at the other ranks' tiles.
ScanPlan plan_scan(const Communicator& communicator, TileWalk& walk, const Shape& extents, std::size_t axis);

}  // namespace tilecl::detail
