#pragma once

#include <optional>

#include "host/core/deal.hpp"
#include "host/core/tiling.hpp"

namespace tilecl::detail {

/// The operands that decide which rank takes a tile. Each may be null.
struct LeadingOperands {
  const TileOperand* target = nullptr;
  const TileOperand* largest_input = nullptr;
  std::int64_t chunk_items = 0;  ///< Of the target, and without one of the input.
};

/// Deals the items of an index space, in C order, to the ranks that hold the target, or else the input, or
/// else in rounds. There is no deal if that operand is not read whole and in order, if its holders follow no
/// deal, or if a part would end within a pack.
std::optional<Deal> deal_tiles(Dealer& dealer, const Tiler& tiler, const Shape& extents,
                               const LeadingOperands& leading);

}  // namespace tilecl::detail
