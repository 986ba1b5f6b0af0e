#include "host/passes/block_owners.hpp"

#include <numeric>

#include "host/core/deal.hpp"
#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

/// The view, if blocks are to follow its items.
std::optional<Input> followed_view(const Array& first, const BlockCut& cut) {
  if (cut.halo > 0 || first.size() == 0) return std::nullopt;
  const Expression items = expression_of(first);
  const Input* view = items.as_view();
  const RankMap* holders = view != nullptr ? view->storage->distribution().holders() : nullptr;
  return holders != nullptr && holders->has_any({0, INT64_MAX}) ? std::optional(*view) : std::nullopt;
}

/// Of the rows, if each block is one part of the deal by which the view's items are held.
std::optional<Deal> deal_of_view(const Input& view, const Shape& shape, const BlockCut& cut) {
  const Deal* held = view.storage->distribution().deal();
  const std::int64_t row_items = count_items(shape) / cut.cores.extent;
  const bool has_blocks_in_runs = view.layout.offset == 0 && cut.axis == 0 && is_dense(view.layout, shape);
  if (held == nullptr || !has_blocks_in_runs || held->parts != cut.cores.scaled(row_items))
    return std::nullopt;
  return Deal{held->dealer, held->order, cut.cores};
}

std::vector<std::int64_t> blocks_at_own_items(const Communicator& communicator, const Input& view,
                                              const Shape& shape, const BlockCut& cut) {
  const Interval run = communicator.own_run(cut.cores.count);
  const std::int64_t ratio = shape[cut.axis] / cut.cores.extent;
  Box box{Shape(shape.size()), shape};
  std::vector<std::int64_t> blocks;
  for (std::int64_t block = 0; block < cut.cores.count; ++block) {
    const Interval rows = cut.cores[block];
    box.first[cut.axis] = ratio * rows.begin;
    box.extents[cut.axis] = ratio * (rows.end - rows.begin);
    const std::optional<int> holder = communicator.holder(*view.storage, view.layout, box);
    if (holder ? holder == communicator.rank() : block >= run.begin && block < run.end)
      blocks.push_back(block);
  }
  return blocks;
}

}  // namespace

std::vector<std::int64_t> own_blocks(const Communicator& communicator, const Array& first,
                                     const BlockCut& cut, std::span<const std::shared_ptr<Storage>> results) {
  if (communicator.size() == 1) {
    std::vector<std::int64_t> all(cut.cores.count);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  const std::optional<Input> view = followed_view(first, cut);
  const std::optional<Deal> deal = view ? deal_of_view(*view, first.shape(), cut)
                                        : Deal{&communicator.dealer(), Deal::Order::runs, cut.cores};
  if (!deal) return blocks_at_own_items(communicator, *view, first.shape(), cut);
  communicator.note(Ownership(*deal));
  for (const std::shared_ptr<Storage>& result : results) {
    if (result->size() == 0) continue;
    result->distribution().expect_writes(
        Ownership(Deal{deal->dealer, deal->order, cut.cores.scaled(result->size() / cut.cores.extent)}));
  }
  return deal->parts_of(communicator.rank());
}

}  // namespace tilecl::detail
