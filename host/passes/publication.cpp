#include "host/passes/publication.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/driver/map_pass.hpp"
#include "host/driver/scheduler.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/views.hpp"

namespace tilecl::detail {

namespace {

/// Writes and reads lists of numbers, one after the other.
struct Lists {
  void add(const Shape& list) {
    numbers.push_back(std::ssize(list));
    numbers.insert(numbers.end(), list.begin(), list.end());
  }

  Shape next() {
    const auto first = numbers.begin() + taken + 1;
    taken += 1 + first[-1];
    return {first, first + first[-1]};
  }

  std::vector<std::int64_t> numbers{};
  std::int64_t taken = 0;
};

/// A node of this rank's own, which the end of the pass leaves alone.
Array own_copy(const Array& x) { return make_array(engine_of(x), expression_of(x)); }

}  // namespace

std::vector<Publication> published(const std::shared_ptr<Engine>& engine, std::vector<Publication> own) {
  if (!engine->is_shared()) return own;
  Lists lists;
  with_communicator(*engine, [&](const Communicator& /*communicator*/) {
    for (auto& [place, items] : own) {
      items = own_copy(items);
      whole_storage(items)->distribution().bring({0, items.size()});
      for (const Shape& list : {place, items.shape(), Shape{static_cast<int>(items.dtype())}})
        lists.add(list);
    }
  });
  const std::vector<Message> by_rank = from_all_ranks(*engine, message_of(lists.numbers));
  std::vector<Publication> all;
  for (int rank = 0; rank < std::ssize(by_rank); ++rank) {
    Lists posted{items_in<std::int64_t>(by_rank[rank])};
    for (std::size_t number = 0; posted.taken < std::ssize(posted.numbers); ++number) {
      const Shape place = posted.next();
      const Shape shape = posted.next();
      const auto dtype = static_cast<DType>(posted.next()[0]);
      const auto storage = rank == engine->ranks()->messenger().place().rank
                               ? std::make_shared<Storage>(*whole_storage(own[number].items))
                               : std::make_shared<Storage>(engine, dtype, count_items(shape));
      storage->distribution().pass_to(rank, {0, storage->size()});
      all.push_back({place, make_array(engine, stored(shape, storage))});
    }
  }
  std::ranges::stable_sort(all, {}, &Publication::place);
  return all;
}

std::vector<Array> published(const std::shared_ptr<Engine>& engine, const std::vector<Array>& own) {
  std::vector<Publication> publications;
  for (const Array& items : own) publications.push_back({{}, items});
  std::vector<Array> all;
  for (const Publication& publication : published(engine, std::move(publications)))
    all.push_back(publication.items);
  return all;
}

// Each rank takes a slab of the target, so that no two write between each other's items.
void put_together(const std::shared_ptr<Storage>& target, const Shape& shape,
                  const std::vector<Publication>& boxes) {
  if (boxes.empty()) return;
  Engine& engine = *engine_of(boxes[0].items);
  std::size_t axis = 0;
  while (axis + 1 < shape.size() && shape[axis] == 1) ++axis;
  with_communicator(engine, [&](const Communicator& communicator) {
    Scheduler scheduler(engine, communicator, {});
    const bool is_small = count_items(shape) <= target->chunk_items();
    const Interval slab =
        is_small ? Interval{0, communicator.rank() == 0 ? shape[axis] : 0} : scheduler.own_run(shape[axis]);
    for (const Publication& box : boxes) {
      Box part{Shape(shape.size()), box.items.shape()};
      part.first[axis] = std::max<std::int64_t>(slab.begin - box.place[axis], 0);
      part.extents[axis] = std::min(slab.end - box.place[axis], part.extents[axis]) - part.first[axis];
      if (part.extents[axis] <= 0) continue;
      const Layout place = moved_to(moved_to(dense_layout(shape), {box.place, box.items.shape()}), part);
      scheduler.add({.owner = scheduler.next_owner_on(communicator.rank()), .work = [&] {
                       map_into(engine, expression_of(part_of(box.items, part)), target, place);
                     }});
    }
  });
}

}  // namespace tilecl::detail
