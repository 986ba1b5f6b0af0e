#include "host/driver/communicator.hpp"

#include <algorithm>

#include "host/core/function.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {

Interval Communicator::own_run(std::int64_t count) const {
  if (ranks_ == nullptr) return {0, count};
  return {ranks_->start_of_run(rank(), count), ranks_->start_of_run(rank() + 1, count)};
}

std::optional<int> Communicator::holder(const Storage& storage, const Layout& layout, const Box& box) const {
  if (ranks_ == nullptr || storage.distribution().holders() == nullptr) return std::nullopt;
  std::int64_t middle = layout.offset;
  for (std::size_t axis = 0; axis < box.first.size(); ++axis)
    middle += (box.first[axis] + box.extents[axis] / 2) * layout.strides[axis];
  const int found = storage.distribution().holders()->at(middle).rank;
  return found != no_rank ? std::optional(found) : std::nullopt;
}

void Communicator::serve() const {
  if (ranks_ != nullptr) messenger().serve();
}

void Communicator::note(const Expression& expression) const {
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
    if (!input.extension) continue;
    for (const ExtendedAxis& axis : input.extension->axes) messenger().note(axis.before);
  }
  for (const Constant& constant : expression.constants) {
    for (const std::byte byte : std::span(constant.value.bytes).first(size_of(constant.value.dtype)))
      messenger().note(std::to_integer<int>(byte));
  }
}

void Communicator::note(std::string_view source) const {
  if (ranks_ != nullptr) messenger().note(std::hash<std::string_view>{}(source));
}

void with_communicator_if_pure(Engine& engine, const std::function<void(const Communicator&)>& pass) {
  if (engine.is_shared()) {
    bool is_pure = true;
    const auto attempt = [&] {
      try {
        pass(Communicator(engine.ranks()));
      } catch (const Ranks::SideEffect&) {
        is_pure = false;
      }
    };
    engine.ranks()->run_apart(attempt, Ranks::SideEffects::refused);
    if (least_of_ranks(engine, is_pure ? 1 : 0) == 1) return;
  }
  pass(Communicator());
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

}  // namespace tilecl::detail
