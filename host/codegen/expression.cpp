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

std::size_t argument_bytes(const Extension& extension) {
  const auto bordered = std::ranges::count_if(extension.axes, &ExtendedAxis::has_border);
  return 16 * extension.axes.size() - 8 + 8 * bordered + (extension.border == Border::constant ? 24 : 0);
}

void renumber_operands(Instruction& instruction, std::span<const int> numbers) {
  const int arity = instruction.op == Op::cast ? 1 : instruction.function->arity;
  for (int at = 0; at < arity; ++at) instruction.from.at(at) = numbers[instruction.from.at(at)];
}

bool has_same_origin(const Constant& a, const Constant& b) { return a.origin == b.origin; }

}  // namespace

Constant Constant::of(const Scalar& value) {
  static std::atomic<std::uint64_t> origins;
  return {value, origins++};
}

Expression Expression::load(Shape shape, Input input) {
  const DType dtype = input.storage ? input.storage->dtype() : DType::int64;
  return {std::move(shape), {std::move(input)}, {}, {{Op::load, dtype}}};
}

Expression Expression::constant(Shape shape, const Scalar& value) {
  return {std::move(shape), {}, {Constant::of(value)}, {{Op::constant, value.dtype}}};
}

DType Expression::operand_type(std::size_t operand) const {
  if (operand >= inputs.size()) return output_type(operand - inputs.size());
  return inputs[operand].storage ? inputs[operand].storage->dtype() : DType::int64;
}

std::int64_t Expression::generated_item_bytes(DType type) const {
  // Random numbers are such functions, and come in blocks of four words.
  return calls_user() ? 4 : item_bytes(type);
}

bool Expression::calls_user() const {
  return std::ranges::any_of(code, [](const Instruction& step) {
    return step.function != nullptr && step.function->user != nullptr;
  });
}

const Input* Expression::as_view() const {
  return code.size() == 1 && code[0].op == Op::load && inputs[0].storage && !inputs[0].extension
             ? inputs.data()
             : nullptr;
}

const Scalar* Expression::as_constant() const {
  return code.size() == 1 && code[0].op == Op::constant ? &constants[0].value : nullptr;
}

bool Expression::has_extensions() const {
  return std::ranges::any_of(inputs, [](const Input& input) { return input.extension != nullptr; });
}

bool Expression::is_bounded() const {
  // OpenCL promises 1024 bytes of arguments, of which the consuming kernel needs some.
  constexpr std::size_t most_argument_bytes = 832;
  const auto rank =
      static_cast<std::size_t>(std::ranges::count_if(shape, [](auto extent) { return extent > 1; }));
  std::size_t bytes =
      (serial ? 24 : 0) + 28 * rank + (32 + 4 * rank) * (std::max<std::size_t>(outputs.size(), 1) - 1);
  for (const Constant& constant : constants) bytes += std::max<std::size_t>(8, size_of(constant.value.dtype));
  for (const Input& input : inputs) {
    bytes += 16 + (input.storage ? 4 : 8) * (rank + input.layout.taps.size());
    if (input.extension) bytes += argument_bytes(*input.extension);
  }
  return std::ssize(code) <= most_instructions && std::ssize(inputs) <= most_inputs &&
         bytes <= most_argument_bytes;
}

std::vector<Imprint> Expression::imprints_of_copy() const {
  constexpr std::size_t most_imprints = 8;
  constexpr std::int64_t most_lanes = 16;
  std::vector<Imprint> all = imprints;
  for (const Input& input : inputs) {
    if (input.has_imprints || input.is_serial || (input.storage && input.storage->size() == 1)) continue;
    Imprint imprint{input.layout, input.storage ? item_bytes(input.storage->dtype()) : 0};
    // Only its alignment matters, and so a stencil's shifts do not add up over the passes of a loop.
    imprint.layout.offset &= most_lanes - 1;
    place_among(all, imprint, std::equal_to{});
  }
  const auto widest = [&] {
    return all.empty() ? 0 : std::ranges::max(all, {}, &Imprint::item_bytes).item_bytes;
  };
  if (widest() == 0) all.push_back({dense_layout(shape), generated_item_bytes(dtype())});
  const auto is_plain = [&](const Imprint& imprint) {
    return is_dense(imprint.layout, shape) && (imprint.layout.offset == 0 || imprint.item_bytes == 0);
  };
  if (all.size() > most_imprints || (widest() == item_bytes(dtype()) && std::ranges::all_of(all, is_plain)))
    return {};
  return all;
}

void Expression::forget_imprints() {
  imprints.clear();
  for (Input& input : inputs) input.has_imprints = false;
}

std::vector<const Layout*> Expression::written_layouts() const {
  std::vector<const Layout*> layouts;
  for (const Input& input : inputs) {
    if (input.storage && !input.has_imprints) layouts.push_back(&input.layout);
  }
  for (const Imprint& imprint : imprints) {
    if (imprint.item_bytes > 0) layouts.push_back(&imprint.layout);
  }
  return layouts;
}

int Expression::add(const Instruction& instruction) {
  // An equal one would follow its operands.
  const bool has_operands = instruction.op == Op::cast || instruction.op == Op::call;
  const int first = has_operands ? std::min<int>(std::ranges::max(instruction.from), std::ssize(code)) : 0;
  const auto found = std::find_if(code.begin() + first, code.end(), [&](const Instruction& known) {
    return known.from[0] == instruction.from[0] && known == instruction;
  });
  if (found != code.end()) return static_cast<int>(found - code.begin());
  code.push_back(instruction);
  return static_cast<int>(code.size()) - 1;
}

int Expression::add(const Constant& constant) {
  return add(
      {Op::constant, constant.value.dtype, nullptr, {place_among(constants, constant, has_same_origin)}});
}

int Expression::add_cast(int instruction, DType type) {
  return code[instruction].dtype == type ? instruction : add({Op::cast, type, nullptr, {instruction}});
}

int Expression::include(const Expression& other, std::span<const int> taps,
                        std::span<const Storage* const> row_results) {
  std::vector<int> renumbered;
  renumbered.reserve(other.code.size());
  const bool is_first = code.empty();
  for (Instruction instruction : other.code) {
    int& source = instruction.from[0];
    const Storage* loaded = instruction.op == Op::load ? other.inputs[source].storage.get() : nullptr;
    if (const auto found = std::ranges::find(row_results, loaded);
        loaded != nullptr && found != row_results.end()) {
      instruction = {
          Op::row_result, instruction.dtype, nullptr, {static_cast<int>(found - row_results.begin())}};
    } else if (instruction.op == Op::load && serial && other.inputs[source] == serial->result) {
      instruction = {Op::serial_result, instruction.dtype};
    } else if (instruction.op == Op::load) {
      if (!taps.empty()) instruction.from[1] += taps[source];
      source = place_among(inputs, other.inputs[source], std::equal_to{});
    } else if (instruction.op == Op::constant) {
      source = place_among(constants, other.constants[source], has_same_origin);
    } else if (instruction.op != Op::serial_result) {
      renumber_operands(instruction, renumbered);
    }
    // The first expression has no repeats worth the quadratic search.
    if (is_first) code.push_back(instruction);
    renumbered.push_back(is_first ? static_cast<int>(code.size()) - 1 : add(instruction));
  }
  for (const Imprint& imprint : other.imprints) place_among(imprints, imprint, std::equal_to{});
  if (other.serial) serial.emplace(*other.serial).term = renumbered[other.serial->term];
  return renumbered.back();
}

std::optional<Expression> reshaped(Expression expression, const Shape& shape) {
  const Shape from = expression.shape;
  const auto follows = [&](const auto& operand) { return reshaped(operand.layout, from, shape).has_value(); };
  if (!std::ranges::all_of(expression.inputs, follows)) return std::nullopt;
  // As it was written, it would have been copied.
  if (!std::ranges::all_of(expression.imprints, follows)) expression.forget_imprints();
  return viewed(std::move(expression), shape,
                [&](const Layout& layout) { return *reshaped(layout, from, shape); });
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
  for (const Layout* layout : expression.written_layouts()) {
    for (std::size_t axis = 0; axis < distance.size(); ++axis)
      distance[axis] += std::abs(layout->strides[axis]);
  }
  std::vector<std::size_t> order(distance.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t axis) { return std::pair(-distance[axis], axis); });
  return order;
}

}  // namespace tilecl::detail
