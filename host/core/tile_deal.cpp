#include "host/core/tile_deal.hpp"

#include <algorithm>

#include "host/core/shape.hpp"

namespace tilecl::detail {
namespace {

bool has_holders(const TileOperand* operand) {
  return operand != nullptr && operand->holders != nullptr && operand->holders->has_any({0, INT64_MAX});
}

std::int64_t end_of(const Layout& layout, const Shape& extents) {
  return span_of(layout, {Shape(extents.size()), extents}).high + 1;
}

/// The owners of a view's items, from those of the line that it lies in.
std::optional<Ownership> owners_of_view(const Ownership& line, const Layout& layout, const Shape& extents,
                                        Packs packs) {
  if (!rises(layout, extents) || end_of(layout, extents) > line.extent()) return std::nullopt;
  if (layout.offset == 0 && is_dense(layout, extents) && line.keeps_to(packs.grain_in(extents))) {
    const std::int64_t items = count_items(extents);
    if (items == line.extent()) return line;
    // In rounds, a part's owner does not depend on how many parts follow.
    if (const Deal* deal = line.as_deal(); deal != nullptr && deal->order == Deal::Order::rounds) {
      Deal start = *deal;
      start.parts.count = deal->parts.part_of(items - 1) + 1;
      start.parts.extent = items;
      return Ownership(start);
    }
  }
  return line.through({layout, extents, packs});
}

}  // namespace

std::optional<Ownership> deal_tiles(Dealer& dealer, const Tiler& tiler, const Shape& extents,
                                    const LeadingOperands& leading, std::size_t whole_axes) {
  const std::size_t axis = extents.size() - 1 - whole_axes;
  if (tiler.lane_axis < axis) return std::nullopt;
  // Ranks must not write between each other's items.
  if (leading.target != nullptr && !rises(*leading.target->layout, extents, true)) return std::nullopt;
  const Packs packs{axis, tiler.lane_axis == axis ? tiler.lanes : 1};
  for (const TileOperand* operand : {leading.target, leading.largest_input}) {
    if (!has_holders(operand)) continue;
    if (operand->owners == nullptr) return std::nullopt;
    return owners_of_view(*operand->owners, *operand->layout, extents, packs);
  }
  const auto in_rounds = [&](const Layout& layout, std::int64_t step) {
    const Deal deal{&dealer, Deal::Order::rounds, Partition::in_steps(end_of(layout, extents), step)};
    return owners_of_view(Ownership(deal), layout, extents, packs);
  };
  if (const TileOperand* first = leading.target != nullptr ? leading.target : leading.largest_input)
    return in_rounds(*first->layout, leading.chunk_items);
  // Without chunks to follow, the parts have the size of the first tiles.
  std::int64_t step = 0;
  tiler.walk_run(extents, {0, std::min(count_items(extents), tiler.budget.items)},
                 [&](const Box& box) { step = std::max(step, count_items(box.extents)); });
  return in_rounds(dense_layout(extents), step);
}

}  // namespace tilecl::detail
