#include "host/driver/communicator.hpp"

#include <algorithm>

#include "host/core/function.hpp"
#include "host/core/shape.hpp"
#include "host/driver/map_pass.hpp"
#include "host/graph/evaluate.hpp"
#include "host/passes/box_pass.hpp"
#include "host/storage/storage.hpp"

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
Array own_copy(const Array& x) { return make_array(engine_of(x), Handles::node(x)->expression); }

}  // namespace

Stretch Team::own_run(std::int64_t count) const {
  if (ranks_ == nullptr) return {0, count};
  return {ranks_->start_of_run(rank(), count), ranks_->start_of_run(rank() + 1, count)};
}

std::optional<int> Team::holder(const Storage& storage, const Layout& layout, const Box& box) const {
  if (ranks_ == nullptr || storage.holders() == nullptr) return std::nullopt;
  std::int64_t middle = layout.offset;
  for (std::size_t axis = 0; axis < box.first.size(); ++axis)
    middle += (box.first[axis] + box.extents[axis] / 2) * layout.strides[axis];
  const int found = storage.holders()->at(middle).rank;
  return found != no_rank ? std::optional(found) : std::nullopt;
}

void Team::serve() const {
  if (ranks_ != nullptr) messenger().serve();
}

void Team::note(const Expression& expression) const {
  if (ranks_ == nullptr) return;
  for (const Instruction& step : expression.code) {
    messenger().note(static_cast<int>(step.dtype));
    if (step.function != nullptr) messenger().note(std::hash<std::string_view>{}(step.function->name));
    for (const int operand : step.from) messenger().note(operand);
  }
  for (const std::int64_t extent : expression.shape) messenger().note(extent);
  for (const Input& input : expression.inputs) {
    messenger().note(input.layout.offset);
    for (const std::int64_t stride : input.layout.strides) messenger().note(stride);
  }
  for (const Constant& constant : expression.constants) {
    for (const std::byte byte : std::span(constant.value.bytes).first(size_of(constant.value.dtype)))
      messenger().note(std::to_integer<int>(byte));
  }
}

void Team::note(std::string_view source) const {
  if (ranks_ != nullptr) messenger().note(std::hash<std::string_view>{}(source));
}

void on_one_rank(std::vector<Array>& arrays, const std::function<void()>& work) {
  const std::shared_ptr<Engine> engine = engine_of(arrays[0]);
  if (!engine->is_shared()) return work();
  // The other ranks may still be asked for their items.
  const std::vector<Array> given = arrays;
  std::vector<Array> results;
  on_one_rank(*engine, [&] {
    work();
    std::ranges::transform(arrays, std::back_inserter(results), own_copy);
  });
  arrays = published(engine, results);
}

void together(Engine& engine, const std::function<void()>& work) {
  engine.is_shared() ? engine.ranks()->messenger().together(work) : work();
}

std::vector<Message> from_all_ranks(Engine& engine, Message own) {
  if (!engine.is_shared()) return {std::move(own)};
  Messenger& messenger = engine.ranks()->messenger();
  std::vector<Message> all;
  messenger.guard([&] {
    const Messenger::Attendance attendance(messenger, nullptr, engine.monitor());
    all = messenger.gather(std::move(own));
  });
  return all;
}

std::int64_t least_of_ranks(Engine& engine, std::int64_t own) {
  if (!engine.is_shared()) return own;
  for (const Message& message : from_all_ranks(engine, message_of(std::array{own})))
    own = std::min(own, items_in<std::int64_t>(message)[0]);
  return own;
}

std::vector<Posting> published(const std::shared_ptr<Engine>& engine, std::vector<Posting> own) {
  if (!engine->is_shared()) return own;
  Lists lists;
  as_team(*engine, [&](const Team& /*team*/) {
    for (auto& [place, items] : own) {
      items = own_copy(items);
      whole_storage(items)->bring({0, items.size()});
      for (const Shape& list : {place, items.shape(), Shape{static_cast<int>(items.dtype())}})
        lists.add(list);
    }
  });
  const std::vector<Message> by_rank = from_all_ranks(*engine, message_of(lists.numbers));
  std::vector<Posting> all;
  for (int rank = 0; rank < std::ssize(by_rank); ++rank) {
    Lists posted{items_in<std::int64_t>(by_rank[rank])};
    for (std::size_t number = 0; posted.taken < std::ssize(posted.numbers); ++number) {
      const Shape place = posted.next();
      const Shape shape = posted.next();
      const auto dtype = static_cast<DType>(posted.next()[0]);
      const auto storage = rank == engine->ranks()->messenger().place().rank
                               ? std::make_shared<Storage>(*whole_storage(own[number].items))
                               : std::make_shared<Storage>(engine, dtype, count_items(shape));
      storage->pass_to(rank, {0, storage->size()});
      all.push_back({place, make_array(engine, stored(shape, storage))});
    }
  }
  std::ranges::stable_sort(all, {}, &Posting::place);
  return all;
}

std::vector<Array> published(const std::shared_ptr<Engine>& engine, const std::vector<Array>& own) {
  std::vector<Posting> postings;
  for (const Array& items : own) postings.push_back({{}, items});
  std::vector<Array> all;
  for (const Posting& posting : published(engine, std::move(postings))) all.push_back(posting.items);
  return all;
}

// Each rank takes a slab of the target, so that no two write between each other's items.
void put_together(const std::shared_ptr<Storage>& target, const Shape& shape,
                  const std::vector<Posting>& boxes) {
  if (boxes.empty()) return;
  Engine& engine = *engine_of(boxes[0].items);
  std::size_t axis = 0;
  while (axis + 1 < shape.size() && shape[axis] == 1) ++axis;
  as_team(engine, [&](const Team& team) {
    const bool is_small = count_items(shape) <= target->chunk_items();
    const Stretch slab =
        is_small ? Stretch{0, team.rank() == 0 ? shape[axis] : 0} : team.own_run(shape[axis]);
    for (const auto& [place, items] : boxes) {
      Box part{Shape(shape.size()), items.shape()};
      part.first[axis] = std::max<std::int64_t>(slab.begin - place[axis], 0);
      part.extents[axis] = std::min(slab.end - place[axis], part.extents[axis]) - part.first[axis];
      if (part.extents[axis] <= 0) continue;
      team.serve();
      map_into(engine, expression_of(part_of(items, part)), target,
               moved_to(moved_to(dense_layout(shape), {place, items.shape()}), part));
    }
  });
}

Array Relay::take() {
  if (last_owner_ == owner_) return *std::exchange(line_, std::nullopt);
  Message message = engine_->ranks()->messenger().take_over(last_owner_);
  const auto dtype = static_cast<DType>(message.back());
  const auto size = static_cast<std::int64_t>((message.size() - 1) / size_of(dtype));
  const auto storage = std::make_shared<Storage>(engine_, dtype, size);
  storage->receiver()(0, std::span(message).first(message.size() - 1));
  return make_array(engine_, stored({size}, storage));
}

void Relay::reach(const Team& team, int owner) {
  last_owner_ = std::exchange(owner_, owner);
  if (!line_ || owner == team.rank()) return;
  Message message(line_->size() * size_of(line_->dtype()));
  line_->read(line_->dtype(), message);
  message.push_back(static_cast<std::byte>(line_->dtype()));
  team.messenger().hand_over(owner, std::move(message));
  line_.reset();
}

}  // namespace tilecl::detail
