#include "host/core/tile_deal.hpp"

#include <algorithm>

#include "host/core/shape.hpp"

namespace tilecl::detail {
namespace {

bool runs_from_start(const TileOperand& operand, const Shape& extents) {
  return operand.layout->offset == 0 && is_dense(*operand.layout, extents);
}

bool has_holders(const TileOperand* operand) {
  return operand != nullptr && operand->holders != nullptr && operand->holders->has_any({0, INT64_MAX});
}

std::optional<Deal> deal_of_holders(const TileOperand& operand, const Shape& extents) {
  const Deal* deal = operand.holders->as_deal();
  if (deal == nullptr || !runs_from_start(operand, extents)) return std::nullopt;
  const std::int64_t items = count_items(extents);
  if (items == deal->parts.extent) return *deal;
  // In rounds, a part's owner does not depend on how many parts follow.
  if (deal->order == Deal::Order::runs) return std::nullopt;
  Deal start = *deal;
  start.parts.count = deal->parts.part_of(items - 1) + 1;
  start.parts.extent = items;
  return start;
}

std::optional<Deal> deal_by_operands(Dealer& dealer, const Tiler& tiler, const Shape& extents,
                                     const LeadingOperands& leading) {
  for (const TileOperand* operand : {leading.target, leading.largest_input}) {
    if (has_holders(operand)) return deal_of_holders(*operand, extents);
  }
  const std::int64_t items = count_items(extents);
  std::int64_t step = 0;
  if (const TileOperand* first = leading.target != nullptr ? leading.target : leading.largest_input) {
    if (!runs_from_start(*first, extents)) return std::nullopt;
    step = leading.chunk_items;
  } else {
    // Without chunks to follow, the tiles of a line all have the size of the first.
    if (extents.size() > 1) return std::nullopt;
    tiler.walk_run(extents, {0, std::min(items, tiler.budget.items)},
                   [&](const Box& box) { step = std::max(step, box.extents[0]); });
  }
  return Deal{&dealer, Deal::Order::rounds, Partition::in_steps(items, step)};
}

}  // namespace

std::optional<Deal> deal_tiles(Dealer& dealer, const Tiler& tiler, const Shape& extents,
                               const LeadingOperands& leading) {
  if (tiler.lane_axis + 1 != extents.size()) return std::nullopt;
  if (leading.target != nullptr && !runs_from_start(*leading.target, extents)) return std::nullopt;
  const std::optional<Deal> deal = deal_by_operands(dealer, tiler, extents, leading);
  if (!deal) return std::nullopt;
  const bool has_whole_packs = extents.size() == 1 || extents.back() % tiler.lanes == 0;
  const bool cuts_between_packs = deal->parts.count == 1 || deal->parts.cuts_at_multiples(extents.back()) ||
                                  (has_whole_packs && deal->parts.cuts_at_multiples(tiler.lanes));
  return cuts_between_packs ? deal : std::nullopt;
}

}  // namespace tilecl::detail
