#include "host/driver/communicator.hpp"

#include <algorithm>
#include <bitset>

#include "host/core/function.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

/// Runs a call of the messenger that ends a round, between passes.
template <class Call>
auto in_own_round(Engine& engine, Call call) {
  Messenger& messenger = engine.ranks()->messenger();
  decltype(call(messenger)) result{};
  messenger.guard([&] {
    const Messenger::Attendance attendance(messenger, nullptr, engine.monitor());
    result = call(messenger);
  });
  return result;
}

template <class Combine>
std::vector<std::int64_t> combined_over_ranks(Engine& engine, const std::vector<std::int64_t>& own,
                                              Combine combine) {
  return items_in<std::int64_t>(
      merged_over_ranks(engine, message_of(own), [&](Message& earlier, const Message& later) {
        auto numbers = items_in<std::int64_t>(earlier);
        std::ranges::transform(numbers, items_in<std::int64_t>(later), numbers.begin(), combine);
        earlier = message_of(numbers);
      }));
}

}  // namespace

int Communicator::owner_of_turn(std::int64_t turn) const {
  return ranks_ != nullptr ? dealer().owner_in_rounds(turn) : 0;
}

Interval Communicator::own_run(std::int64_t count) const {
  return ranks_ != nullptr ? dealer().run_of(rank(), count) : Interval{0, count};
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

void Communicator::note(const Ownership& owners) const {
  const Deal* deal = owners.as_deal();
  if (deal == nullptr) return messenger().note(owners.extent());
  const auto& [extent, count, step, lead, longer, extra] = deal->parts;
  for (const std::int64_t fact :
       {static_cast<std::int64_t>(deal->order), extent, count, step, lead, longer, extra})
    messenger().note(fact);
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
    if (!on_any_rank(engine, {!is_pure})[0]) return;
  }
  pass(Communicator());
}

void together(Engine& engine, const std::function<void()>& work) {
  engine.is_shared() ? engine.ranks()->messenger().together(work) : work();
}

std::vector<Message> from_all_ranks(Engine& engine, Message own) {
  if (!engine.is_shared()) return {std::move(own)};
  return in_own_round(engine, [&](Messenger& messenger) { return messenger.gather(std::move(own)); });
}

std::vector<Message> traded_with_ranks(Engine& engine, std::vector<Message> for_each_rank) {
  if (!engine.is_shared()) return for_each_rank;
  return in_own_round(engine,
                      [&](Messenger& messenger) { return messenger.all_to_all(std::move(for_each_rank)); });
}

Message merged_over_ranks(Engine& engine, Message own, const Messenger::Merge& merge) {
  if (!engine.is_shared()) return own;
  return in_own_round(engine, [&](Messenger& messenger) { return messenger.merged(std::move(own), merge); });
}

std::vector<std::int64_t> summed_over_ranks(Engine& engine, const std::vector<std::int64_t>& own) {
  return combined_over_ranks(engine, own, std::plus{});
}

std::vector<bool> on_any_rank(Engine& engine, std::vector<bool> holds) {
  constexpr std::size_t width = 64;
  for (std::size_t first = 0; engine.is_shared() && first < holds.size(); first += width) {
    const std::size_t count = std::min(width, holds.size() - first);
    std::bitset<width> flags;
    for (std::size_t at = 0; at < count; ++at) flags[at] = holds[first + at];
    flags = in_own_round(engine, [&](Messenger& messenger) { return messenger.vote(flags.to_ullong()); });
    for (std::size_t at = 0; at < count; ++at) holds[first + at] = flags[at];
  }
  return holds;
}

std::int64_t least_of_ranks(Engine& engine, std::int64_t own) {
  return engine.is_shared() ? combined_over_ranks(engine, {own}, std::ranges::min)[0] : own;
}

}  // namespace tilecl::detail
