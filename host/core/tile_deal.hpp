#pragma once

#include <optional>

#include "host/core/ownership.hpp"
#include "host/core/tiling.hpp"

namespace tilecl::detail {

/// The operands that decide which rank takes a tile. Each may be null.
struct LeadingOperands {
  const TileOperand* target = nullptr;
  const TileOperand* largest_input = nullptr;
  std::int64_t chunk_items = 0;  ///< Of the target, and without one of the input.
};

/// Deals the items of an index space, in C order, to the ranks that hold the target, or else the input, or
/// else in rounds. It never parts a pack, or the last `whole_axes`. There is no answer if that operand is
/// reversed or transposed, or if much of it has no holder.
std::optional<Ownership> deal_tiles(Dealer& dealer, const Tiler& tiler, const Shape& extents,
                                    const LeadingOperands& leading, std::size_t whole_axes = 0);

}  // namespace tilecl::detail
