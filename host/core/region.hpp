#pragma once

#include <functional>
#include <vector>

#include "host/core/layout.hpp"

namespace tilecl::detail {

/// Addresses in storage, in the order in which a packed copy holds them. Strides are positive, and the
/// outermost axis comes first. There is at least one axis.
struct Region {
  std::int64_t offset = 0;
  std::vector<Axis> axes;

  std::int64_t size() const;
  /// The address of an item of the packed copy.
  std::int64_t address(std::int64_t packed) const;
};

struct Packing {
  Region region;
  Layout layout;  ///< Finds the box's items in the packed copy.
};

/// How to copy what a box reads into the least room. Overlapping windows are copied once, and axes keep
/// their order in memory, so a contiguous axis stays contiguous.
Packing pack(const Layout& layout, const Box& box);

/// The part of a region that lies in one chunk.
struct Piece {
  std::int64_t chunk = 0;
  Region region;            ///< Counted from the chunk's start.
  std::int64_t packed = 0;  ///< Where it starts in the packed copy, in which it is contiguous.

  /// The region, counted from the storage's start.
  Region in_storage(std::int64_t chunk_items) const {
    return {chunk * chunk_items + region.offset, region.axes};
  }
};

/// Gives the next address after an item at which a piece has to end.
using NextCut = std::function<std::int64_t(std::int64_t item)>;

std::vector<Piece> split_at_chunks(const Region& region, std::int64_t chunk_items,
                                   const NextCut& next_cut = {});

}  // namespace tilecl::detail
