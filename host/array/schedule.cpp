#include "host/array/schedule.hpp"

#include <algorithm>
#include <set>

#include "host/array/shape.hpp"
#include "host/array/tile.hpp"

namespace tilecl::detail {

Schedule::Schedule(Engine& engine, const Expression& expression, const Domain& domain,
                   std::int64_t written_bytes)
    : engine_(engine),
      expression_(expression),
      domain_(domain),
      progress_(engine.progress(), count_items(domain.extents)) {
  if (engine.devices().size() == 1 || engine.pinned_device()) return;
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
  shares_.emplace(rates_of(engine.devices(), bytes > engine.resident_bytes()));
}

std::size_t Schedule::owner_by_input(const Box& box) {
  if (!largest_input_) return owner(turns_++);
  const Layout& layout = domain_.layouts[*largest_input_];
  const Span span = span_of(layout, box);
  const std::int64_t chunk_items = expression_.inputs[*largest_input_].storage->chunk_items();
  // A box that reaches far across the array belongs to no chunk.
  return owner(span.high - span.low < 2 * chunk_items ? span.low / chunk_items : turns_++);
}

bool Schedule::takes_side_queue(std::size_t device) {
  if (engine_.devices()[device]->tuning().side_queue == 0) return false;
  tiles_of_device_.resize(engine_.devices().size());
  if (tiles_of_device_[device]++ % 2 == 0) return false;
  for (std::size_t input = 0; input < expression_.inputs.size(); ++input) {
    const Storage* storage = expression_.inputs[input].storage.get();
    if (storage == nullptr || storage->size() == 1) continue;
    if (storage->chunk_count() == 1 || domain_.layouts[input].strides.front() == 0) return false;
  }
  return true;
}

void Schedule::add(const Box& box, std::size_t device, Work work) {
  if (box.extents == domain_.extents) return run(box, work);
  Tile(engine_, *engine_.devices()[device]).fetch_ahead(expression_, domain_, box);
  waiting_.emplace_back(box, std::move(work));
  // About six chunks on their way keep a link busy, and still leave most of the memory alone.
  const std::size_t ahead =
      std::clamp<std::size_t>(6 / std::max<std::size_t>(expression_.inputs.size(), 1), 1, 3);
  if (waiting_.size() <= ahead * engine_.devices().size()) return;
  run(waiting_.front().first, waiting_.front().second);
  waiting_.pop_front();
}

void Schedule::finish() {
  for (; !waiting_.empty(); waiting_.pop_front()) run(waiting_.front().first, waiting_.front().second);
}

void Schedule::run(const Box& box, const Work& work) {
  progress_.start_tile(count_items(box.extents));
  work(box);
}

}  // namespace tilecl::detail
