#include "host/driver/scheduler.hpp"

#include <algorithm>
#include <set>

#include "host/core/shape.hpp"
#include "host/driver/tile.hpp"

namespace tilecl::detail {

Scheduler::Scheduler(Engine& engine, const Communicator& communicator, const Expression& expression,
                     const Domain& domain, std::int64_t written_bytes)
    : engine_(engine),
      communicator_(communicator),
      expression_(expression),
      domain_(domain),
      progress_(engine.progress(), count_items(domain.extents)) {
  communicator.note(expression);
  const bool has_one_device = engine.devices().size() == 1 || engine.pinned_device();
  if (has_one_device && communicator.size() == 1) return;
  std::set<const Storage*> counted;
  std::int64_t bytes = written_bytes;
  std::int64_t most_items = 0;
  for (std::size_t input = 0; input < expression.inputs.size(); ++input) {
    const Storage* storage = expression.inputs[input].storage.get();
    if (storage == nullptr) continue;
    const std::int64_t items = footprint(domain.layouts[input], domain.whole());
    if (counted.insert(storage).second) bytes += items * item_bytes(storage->dtype());
    if (items <= std::max(most_items, storage->chunk_items())) continue;
    most_items = items;
    largest_input_ = input;
  }
  if (!has_one_device) round_robin_.emplace(rates_of(engine.devices(), bytes > engine.resident_bytes()));
}

Owner Scheduler::owner_of(std::int64_t turn, const Box& box) {
  const std::optional<int> holder = largest_input_
                                        ? communicator_.holder(*expression_.inputs[*largest_input_].storage,
                                                               domain_.layouts[*largest_input_], box)
                                        : std::nullopt;
  return {holder.value_or(communicator_.owner_of_turn(turn)), device_of(turn)};
}

Owner Scheduler::owner_by_target(const Box& box, const TileOperand& target, std::int64_t chunk_items) {
  const std::int64_t first = span_of(*target.layout, box).low;
  Owner owner = owner_of(first / chunk_items, box);
  if (communicator_.size() > 1 && target.holders != nullptr && target.holders->at(first).rank != no_rank)
    owner.rank = target.holders->at(first).rank;
  return owner;
}

Owner Scheduler::owner_by_input(const Box& box) {
  if (!largest_input_) return owner_of(turns_++, box);
  const Layout& layout = domain_.layouts[*largest_input_];
  const Span span = span_of(layout, box);
  const std::int64_t chunk_items = expression_.inputs[*largest_input_].storage->chunk_items();
  // A box that reaches far across the array belongs to no chunk.
  return owner_of(span.high - span.low < 2 * chunk_items ? span.low / chunk_items : turns_++, box);
}

bool Scheduler::takes_side_queue(std::size_t device) {
  if (engine_.devices()[device]->tuning()[tunables::side_queue] == 0) return false;
  tiles_of_device_.resize(engine_.devices().size());
  if (tiles_of_device_[device]++ % 2 == 0) return false;
  for (std::size_t input = 0; input < expression_.inputs.size(); ++input) {
    const Storage* storage = expression_.inputs[input].storage.get();
    if (storage == nullptr || storage->size() == 1) continue;
    if (storage->chunk_count() == 1 || domain_.layouts[input].strides.front() == 0) return false;
  }
  return true;
}

void Scheduler::add(const Box& box, Owner owner, Work work, std::function<void()> before) {
  if (communicator_.size() > 1)
    communicator_.messenger().note(count_items(box.extents) * communicator_.size() + owner.rank);
  const bool is_own = owner.rank == communicator_.rank();
  Turn turn{box, is_own ? std::move(work) : nullptr, std::move(before)};
  if (box.extents == domain_.extents || (!is_own && waiting_.empty())) return run(turn);
  waiting_.push_back(std::move(turn));
  if (!is_own) return;
  Tile(engine_, *engine_.devices()[owner.device]).fetch_ahead(expression_, domain_, box);
  ++own_waiting_;
  // About six chunks on their way keep a link busy, and still leave most of the memory alone.
  const std::size_t ahead =
      std::clamp<std::size_t>(6 / std::max<std::size_t>(expression_.inputs.size(), 1), 1, 3);
  while (own_waiting_ > ahead * engine_.devices().size()) run_next();
}

void Scheduler::finish() {
  while (!waiting_.empty()) run_next();
}

// The turns of others go at once, as the next one's owner may be waiting for what they pass on.
void Scheduler::run_next() {
  --own_waiting_;
  do {
    run(waiting_.front());
    waiting_.pop_front();
  } while (!waiting_.empty() && !waiting_.front().work);
}

void Scheduler::run(const Turn& turn) {
  progress_.start_tile(count_items(turn.box.extents));
  if (turn.before) turn.before();
  if (!turn.work) return;
  communicator_.serve();
  turn.work(turn.box);
}

}  // namespace tilecl::detail
