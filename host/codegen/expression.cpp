#include "host/codegen/expression.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "host/core/function.hpp"
#include "host/core/shape.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

using Op = Instruction::Op;

template <class T, class Same>
int place_among(std::vector<T>& items, const T& item, Same same) {
  const auto found = std::ranges::find_if(items, [&](const T& known) { return same(known, item); });
  if (found != items.end()) return static_cast<int>(found - items.begin());
  items.push_back(item);
  return static_cast<int>(items.size()) - 1;
}

}  // namespace

Expression Expression::load(Shape shape, Input input) {
  const DType dtype = input.storage ? input.storage->dtype() : DType::int64;
  return {std::move(shape), {std::move(input)}, {}, {{Op::load, dtype}}};
}

Expression Expression::constant(Shape shape, const Scalar& value) {
  static std::atomic<std::uint64_t> origins;
  return {std::move(shape), {}, {{value, origins++}}, {{Op::constant, value.dtype}}};
}

const Input* Expression::as_view() const {
  return code.size() == 1 && code[0].op == Op::load && inputs[0].storage ? inputs.data() : nullptr;
}

const Scalar* Expression::as_constant() const {
  return code.size() == 1 && code[0].op == Op::constant ? &constants[0].value : nullptr;
}

bool Expression::is_bounded() const {
  constexpr std::size_t most_instructions = 128;
  constexpr std::size_t most_inputs = 16;
  // OpenCL promises 1024 bytes of arguments, of which the consuming kernel needs some.
  constexpr std::size_t most_argument_bytes = 832;
  const auto rank =
      static_cast<std::size_t>(std::ranges::count_if(shape, [](auto extent) { return extent > 1; }));
  std::size_t bytes = 24 * rank;
  for (const Constant& constant : constants) bytes += std::max<std::size_t>(8, size_of(constant.value.dtype));
  for (const Input& input : inputs) bytes += 16 + (input.storage ? 4 : 8) * (rank + input.layout.taps.size());
  return code.size() <= most_instructions && inputs.size() <= most_inputs && bytes <= most_argument_bytes;
}

int Expression::add(const Instruction& instruction) {
  return place_among(code, instruction, std::equal_to{});
}

int Expression::include(const Expression& other, std::span<const int> taps) {
  std::vector<int> renumbered;
  renumbered.reserve(other.code.size());
  const bool is_first = code.empty();
  for (Instruction instruction : other.code) {
    int& source = instruction.from[0];
    if (instruction.op == Op::load) {
      if (!taps.empty()) instruction.from[1] += taps[source];
      source = place_among(inputs, other.inputs[source], std::equal_to{});
    } else if (instruction.op == Op::constant) {
      source = place_among(constants, other.constants[source],
                           [](const Constant& a, const Constant& b) { return a.origin == b.origin; });
    } else {
      const int arity = instruction.op == Op::cast ? 1 : instruction.function->arity;
      for (int at = 0; at < arity; ++at) instruction.from.at(at) = renumbered[instruction.from.at(at)];
    }
    // The first expression has no repeats worth the quadratic search.
    if (is_first) code.push_back(instruction);
    renumbered.push_back(is_first ? static_cast<int>(code.size()) - 1 : add(instruction));
  }
  return renumbered.back();
}

Expression unrolled(const Expression& expression, const std::vector<bool>& reduced, const Function& combine) {
  Shape kept;
  Shape folded;
  for (std::size_t axis = 0; axis < reduced.size(); ++axis) {
    (reduced[axis] ? folded : kept).push_back(expression.shape[axis]);
  }

  // The new taps go in front, so that the numbers of the old ones stay. For each input, `weights` says how
  // far a step along each folded axis moves its tap's number.
  std::vector<std::vector<int>> weights;
  const Expression term = viewed(expression, kept, [&](Layout layout) {
    std::vector<int>& weight = weights.emplace_back();
    std::int64_t count = 1;
    for (const Axis& tap : layout.taps) count *= tap.extent;
    for (std::size_t axis = reduced.size(); axis-- > 0;) {
      if (!reduced[axis]) continue;
      const Axis tap{expression.shape[axis], layout.strides[axis]};
      layout.strides.erase(layout.strides.begin() + static_cast<std::ptrdiff_t>(axis));
      const bool moves = tap.extent > 1 && tap.stride != 0;
      weight.insert(weight.begin(), moves ? static_cast<int>(count) : 0);
      if (!moves) continue;
      layout.taps.insert(layout.taps.begin(), tap);
      count *= tap.extent;
    }
    return layout;
  });

  Expression result{kept};
  int total = result.include(term);
  for (std::int64_t position = 1; position < count_items(folded); ++position) {
    std::vector<int> taps(weights.size());
    std::int64_t rest = position;
    for (std::size_t axis = folded.size(); axis-- > 0; rest /= folded[axis]) {
      for (std::size_t input = 0; input < taps.size(); ++input) {
        taps[input] += static_cast<int>(rest % folded[axis]) * weights[input][axis];
      }
    }
    result.code.push_back({Op::call, expression.dtype(), &combine, {total, result.include(term, taps)}});
    total = static_cast<int>(result.code.size()) - 1;
  }
  return result;
}

std::vector<std::size_t> memory_order(const Expression& expression) {
  std::vector<std::int64_t> distance(expression.shape.size());
  for (const Input& input : expression.inputs) {
    for (std::size_t axis = 0; input.storage && axis < distance.size(); ++axis) {
      distance[axis] += std::abs(input.layout.strides[axis]);
    }
  }
  std::vector<std::size_t> order(distance.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t axis) { return std::pair(-distance[axis], axis); });
  return order;
}

}  // namespace tilecl::detail
