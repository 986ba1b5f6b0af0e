#include "host/driver/tile_turns.hpp"

#include <algorithm>
#include <set>

#include "host/core/shape.hpp"
#include "host/core/tile_deal.hpp"
#include "host/driver/tile.hpp"

namespace tilecl::detail {
namespace {

Scheduler::Options options_for(const Engine& engine, const Expression& expression, const Domain& domain,
                               std::int64_t bytes) {
  std::set<const Storage*> counted;
  for (std::size_t input = 0; engine.devices().size() > 1 && input < expression.inputs.size(); ++input) {
    const Storage* storage = expression.inputs[input].storage.get();
    if (storage != nullptr && counted.insert(storage).second)
      bytes += footprint(domain.layouts[input], domain.whole()) * item_bytes(storage->dtype());
  }
  // About six chunks on their way keep a link busy, and still leave most of the memory alone.
  return {bytes > engine.plan().resident_bytes,
          std::clamp<std::size_t>(6 / std::max<std::size_t>(expression.inputs.size(), 1), 1, 3)};
}

}  // namespace

TileTurns::TileTurns(Engine& engine, const Communicator& communicator, const Expression& expression,
                     const Domain& domain, std::int64_t written_bytes)
    : engine_(engine),
      communicator_(communicator),
      expression_(expression),
      domain_(domain),
      scheduler_(engine, communicator, options_for(engine, expression, domain, written_bytes)) {
  scheduler_.expect(count_items(domain.extents));
  communicator.note(expression);
  std::int64_t most_items = 0;
  for (std::size_t input = 0; input < expression.inputs.size(); ++input) {
    const Storage* storage = expression.inputs[input].storage.get();
    if (storage == nullptr || storage->chunk_count() == 1) continue;
    const std::int64_t items = footprint(domain.layouts[input], domain.whole());
    if (items <= std::max(most_items, storage->chunk_items())) continue;
    most_items = items;
    largest_input_ = input;
  }
}

std::optional<Ownership> TileTurns::deal(const Tiler& tiler, const TileOperand* target,
                                         std::int64_t chunk_items, std::size_t whole_axes) const {
  if (communicator_.size() == 1) return std::nullopt;
  std::optional<TileOperand> input;
  if (largest_input_)
    input = tile_operand(*expression_.inputs[*largest_input_].storage, domain_.layouts[*largest_input_]);
  if (target == nullptr && input) chunk_items = input->chunk_items;
  std::optional<Ownership> found = deal_tiles(communicator_.dealer(), tiler, domain_.extents,
                                              {target, input ? &*input : nullptr, chunk_items}, whole_axes);
  if (found) communicator_.note(*found);
  return found;
}

void TileTurns::keep_to_own(std::int64_t items) {
  has_only_own_ = true;
  scheduler_.expect(std::max<std::int64_t>(items, 1));
}

void TileTurns::walk_own(const Tiler& tiler, const Ownership& owners, const Tiler::Visit& visit,
                         const std::vector<Cut>& cuts) {
  const std::vector<Interval> runs = owners.items_of(communicator_.rank());
  std::int64_t items = 0;
  for (const Interval& run : runs) items += run.end - run.begin;
  keep_to_own(items);
  for (const Interval& run : runs) tiler.walk_run(domain_.extents, run, visit, cuts);
}

// The turns of the other ranks count even if they are left out, since a turn's number picks its device.
std::int64_t TileTurns::next_turn() {
  return std::exchange(turns_, turns_ + (has_only_own_ ? communicator_.size() : 1));
}

Owner TileTurns::noted(Owner owner, const Box& box) const {
  if (communicator_.size() > 1 && !has_only_own_)
    communicator_.messenger().note(count_items(box.extents) * communicator_.size() + owner.rank);
  return owner;
}

Owner TileTurns::owner_of(std::int64_t turn, const Box& box) {
  if (has_only_own_) return {communicator_.rank(), device_of(turn)};
  const std::optional<int> holder = largest_input_
                                        ? communicator_.holder(*expression_.inputs[*largest_input_].storage,
                                                               domain_.layouts[*largest_input_], box)
                                        : std::nullopt;
  return {holder.value_or(communicator_.owner_of_turn(turn)), device_of(turn)};
}

Owner TileTurns::owner_by_target(const Box& box, const TileOperand& target, std::int64_t chunk_items) {
  const std::int64_t first = span_of(*target.layout, box).low;
  Owner owner = owner_of(first / chunk_items, box);
  if (communicator_.size() > 1 && !has_only_own_ && target.holders != nullptr &&
      target.holders->at(first).rank != no_rank)
    owner.rank = target.holders->at(first).rank;
  return noted(owner, box);
}

Owner TileTurns::owner_by_input(const Box& box) {
  if (!largest_input_) return noted(owner_of(next_turn(), box), box);
  const Layout& layout = domain_.layouts[*largest_input_];
  const Span span = span_of(layout, box);
  const std::int64_t chunk_items = expression_.inputs[*largest_input_].storage->chunk_items();
  // A box that reaches far across the array belongs to no chunk.
  return noted(owner_of(span.high - span.low < 2 * chunk_items ? span.low / chunk_items : next_turn(), box),
               box);
}

bool TileTurns::takes_side_queue(const Owner& owner) {
  if (!scheduler_.is_own(owner) || scheduler_.device(owner).tuning()[tunables::side_queue] == 0) return false;
  tiles_of_device_.resize(engine_.devices().size());
  if (tiles_of_device_[owner.device]++ % 2 == 0) return false;
  for (std::size_t input = 0; input < expression_.inputs.size(); ++input) {
    const Storage* storage = expression_.inputs[input].storage.get();
    if (storage == nullptr || storage->size() == 1) continue;
    if (storage->chunk_count() == 1 || domain_.layouts[input].strides.front() == 0) return false;
  }
  return true;
}

Turn TileTurns::turn_of(const Box& box, Owner owner) {
  Turn turn{owner, count_items(box.extents)};
  if (box.extents != domain_.extents) {
    turn.fetch = [this, box, owner] {
      Tile(engine_, scheduler_.device(owner)).fetch_ahead(expression_, domain_, box);
    };
  }
  return turn;
}

}  // namespace tilecl::detail
