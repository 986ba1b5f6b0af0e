#include "host/ops/user/block_check.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cmath>
#include <cstring>

#include "host/core/shape.hpp"
#include "host/graph/inference.hpp"
#include "host/ops/user/kernel_arguments.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

thread_local BlockCheck* current_block_check = nullptr;

std::vector<std::int64_t> integers_among(const std::vector<Argument>& arguments) {
  std::vector<std::int64_t> integers;
  const auto add = [&](const Number& number) {
    if (const auto* integer = std::get_if<std::int64_t>(&number.value())) integers.push_back(*integer);
    // An integer parameter also takes a whole float, such as 4e6.
    const auto* real = std::get_if<double>(&number.value());
    if (real != nullptr && *real >= 1 && *real == std::floor(*real))
      integers.push_back(as<std::int64_t>(number));
  };
  for (const Argument& argument : arguments) {
    if (const auto* number = std::get_if<Number>(&Handles::held(argument))) add(*number);
    if (const auto* lanes = std::get_if<std::vector<Number>>(&Handles::held(argument)))
      std::ranges::for_each(*lanes, add);
    // A struct's members are unknown, so each of its words may be a size.
    const auto* record = std::get_if<Bytes>(&Handles::held(argument));
    for (std::size_t at = 0; record != nullptr && at + sizeof(std::uint32_t) <= record->bytes.size();
         at += sizeof(std::uint32_t)) {
      std::uint32_t word = 0;
      std::memcpy(&word, &record->bytes[at], sizeof(word));
      if (word != 0) integers.push_back(word);
    }
    // A typed scalar, such as uint32(n).
    const auto* x = std::get_if<Array>(&Handles::held(argument));
    if (x == nullptr || x->ndim() > 0 || kind_of(x->dtype()) != Kind::integer) continue;
    if (const auto integer = item_if_known<std::int64_t>(*x)) integers.push_back(*integer);
  }
  return integers;
}

bool is_passed(const std::shared_ptr<Node>& node, const std::vector<Argument>& arguments) {
  return std::ranges::any_of(arguments, [&](const Argument& argument) {
    const Array* x = array_of_argument(argument);
    return x != nullptr && Handles::node(*x) == node;
  });
}

/// Whether the test holds for some neighbouring axes. It gets their items, and whether `axis` is among them.
template <class Test>
bool holds_for_some_axes(const Shape& shape, std::size_t axis, Test test) {
  for (std::size_t first = 0; first < shape.size(); ++first) {
    std::int64_t items = 1;
    for (std::size_t last = first; last < shape.size(); ++last) {
      items *= shape[last];
      if (test(items, first <= axis && axis <= last)) return true;
    }
  }
  return false;
}

}  // namespace

BlockCheck::BlockCheck(const Blocks& blocks, std::size_t axis)
    : blocks_(blocks), engine_(*engine_of(blocks.arrays[0].get())), axis_(axis) {
  for (const Array& x : blocks.arrays) shapes_.push_back(x.shape());
}

BlockCheck::Block::Block(BlockCheck& check, std::int64_t start) : check_(check) {
  check.wrote_others_ = false;
  check.start_ = start;
  for (const Array& x : check.blocks_.arrays) check.parts_.push_back(Handles::node(x));
  check.forget_measures();
  check.outer_ = std::exchange(current_block_check, &check);
}

BlockCheck::Block::~Block() {
  current_block_check = check_.outer_;
  check_.parts_.clear();
}

BlockCheck* BlockCheck::current(const Engine& engine) {
  BlockCheck* check = current_block_check;
  while (check != nullptr && &check->engine_ != &engine) check = check->outer_;
  return check;
}

void BlockCheck::note_write(const Array& x) {
  if (std::ranges::count(blocks_.arrays, &x, [](const Array& named) { return &named; }) == 0)
    wrote_others_ = true;
}

void BlockCheck::forget_measures() {
  for (const std::shared_ptr<Node>& part : parts_) std::atomic_ref(part->is_measured) = false;
}

void BlockCheck::check_sizes(const Launch& launch, const std::vector<Argument>& arguments,
                             const std::map<std::string, std::string>& defines) const {
  if (std::ranges::any_of(parts_,
                          [](const auto& part) { return std::atomic_ref(part->is_measured).load(); }) ||
      std::ranges::none_of(parts_, [&](const auto& part) { return is_passed(part, arguments); }))
    return;
  const std::vector<std::int64_t> integers = integers_among(arguments);
  // A kernel that is told where its block starts can keep within one of a single row, or of its own range.
  const Shape& block = parts_[0]->shape;
  const bool can_keep_within =
      std::ranges::count(integers, start_) > 0 &&
      (block[axis_] / 2 <= blocks_.halo || count_items(launch.global) >= count_items(block));
  const auto overruns = [&](std::int64_t size, std::int64_t local, std::int64_t slack) {
    return is_whole_size(size, local, slack) && !(can_keep_within && is_uncut_size(size));
  };
  const auto refuse_whole = [&](const std::string& what) {
    refuse(
        "{} is the whole array's, {}, but its block is {}, and nothing depends on the block's size; write "
        "x.shape or x.size of a cut array within the step or the callback, where they are the block's",
        what, shape_text(shapes_[0]), shape_text(block));
  };

  // A stencil's range may leave out the borders.
  const std::int64_t slack =
      2 * std::clamp<std::int64_t>(blocks_.halo, 1, std::max<std::int64_t>(shapes_[0][axis_], 1));
  bool is_whole = false;
  for (std::size_t at = 0; at < launch.global.size(); ++at)
    is_whole = is_whole || overruns(launch.global[at], launch.local.empty() ? 1 : launch.local[at], slack);
  if (is_whole || overruns(count_items(launch.global), count_items(launch.local), 0))
    refuse_whole(fmt::format("the range [{}]", fmt::join(launch.global, ", ")));
  for (const std::int64_t integer : integers) {
    if (!can_keep_within && overruns(integer, 1, 0))
      refuse_whole(fmt::format("the size {} among the arguments", integer));
  }
  for (const auto& [name, text] : defines) {
    std::int64_t integer = 0;
    std::from_chars(text.data(), text.data() + text.size(), integer);
    if (!can_keep_within && overruns(integer, 1, 0))
      refuse_whole(fmt::format("the define {} = {}", name, text));
  }
}

void BlockCheck::check_same_source(const std::string& kernel, const std::string& source) {
  if (sources_.emplace(kernel, source).first->second == source) return;
  refuse(
      "its defines differ between blocks, so each block would have program-scope variables of its own; "
      "pass what differs as an argument");
}

bool BlockCheck::is_whole_size(std::int64_t size, std::int64_t local, std::int64_t slack) const {
  return std::ranges::any_of(shapes_, [&](const Shape& shape) {
    const std::int64_t rows = parts_[&shape - shapes_.data()]->shape[axis_];
    return holds_for_some_axes(shape, axis_, [&](std::int64_t items, bool is_cut) {
      if (!is_cut) return false;
      const std::int64_t in_block = round_up(items / shape[axis_] * rows, local);
      if (size > in_block && size >= items - slack && size <= round_up(items, local)) return true;
      // A range may be rounded up by hand, to groups that the launch does not name.
      for (std::int64_t group = 2; size > in_block && group <= std::min<std::int64_t>(items / 4, 1024);
           group *= 2) {
        if (size == round_up(items, group)) return true;
      }
      // A work-item may take a vector of the items.
      const auto covers_with = [&](std::int64_t lanes) {
        return size > round_up(divide_up(in_block, lanes), local) &&
               (size == items / lanes || size == round_up(divide_up(items, lanes), local));
      };
      return items == count_items(shape) && !is_uncut_size(size) &&
             std::ranges::any_of(std::array{2, 3, 4, 8, 16}, covers_with);
    });
  });
}

bool BlockCheck::is_uncut_size(std::int64_t size) const {
  return std::ranges::any_of(shapes_, [&](const Shape& shape) {
    return holds_for_some_axes(shape, axis_,
                               [&](std::int64_t items, bool is_cut) { return !is_cut && items == size; });
  });
}

}  // namespace tilecl::detail
