#include "host/graph/fuse.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/graph/node.hpp"

namespace tilecl::detail {
namespace {

using Op = Instruction::Op;

const Array& first_array(const Function& function, std::span<const Operand> operands) {
  const auto found = std::ranges::find_if(operands, [](const Operand& x) { return x.array() != nullptr; });
  if (found == operands.end()) refuse("{}: at least one operand has to be an array", function.label());
  return *found->array();
}

/// NumPy 2's rule: a plain number decides the type only if it is of a higher kind than every array.
DType promoted_type(std::span<const Operand> operands) {
  DType arrays = DType::boolean;
  DType numbers = DType::boolean;
  for (const Operand& operand : operands) {
    if (operand.array() != nullptr) {
      arrays = promote(arrays, operand.array()->dtype());
    } else if (kind_of(*operand.number()) > kind_of(numbers)) {
      numbers = default_type(*operand.number());
    }
  }
  if (kind_of(numbers) <= kind_of(arrays)) return arrays;
  return is_inexact(arrays) ? promote(arrays, DType::complex64) : numbers;
}

/// Each array becomes a float on its own: int16 and uint16 give float32, although they promote to int32.
DType inexact_type(std::span<const Operand> operands, DType promoted) {
  const auto is_array = [](const Operand& operand) { return operand.array() != nullptr; };
  if (!std::ranges::all_of(operands, is_array)) return inexact(promoted);
  return promote(inexact(operands.front().array()->dtype()), inexact(operands.back().array()->dtype()));
}

int include_cast(Expression& target, const Expression& source, DType dtype) {
  const int result = target.include(source);
  return source.dtype() == dtype ? result : target.add({Op::cast, dtype, nullptr, {result}});
}

int include_operand(Expression& target, const Operand& operand, DType dtype) {
  if (operand.number() != nullptr) {
    return target.include(Expression::constant({}, scalar_of(*operand.number(), dtype)));
  }
  const Expression& source = Handles::node(*operand.array())->expression;
  if (source.shape == target.shape) return include_cast(target, source, dtype);
  const auto spread = [&](Layout layout) { return broadcast(std::move(layout), source.shape, target.shape); };
  return include_cast(target, viewed(source, target.shape, spread), dtype);
}

/// Builds an expression, evaluating the largest operands for as long as it is too large for one kernel.
template <class Build>
Array bounded(const std::shared_ptr<Engine>& engine, std::span<const Operand> operands, Build build) {
  const auto length = [](const Operand& operand) {
    return operand.array() != nullptr ? Handles::node(*operand.array())->expression.code.size() : 0;
  };
  return engine->locked([&] {
    for (;;) {
      Expression expression = build();
      const Operand& largest = *std::ranges::max_element(operands, {}, length);
      if (length(largest) == 1 || expression.is_bounded()) return make_array(engine, std::move(expression));
      largest.array()->eval();
    }
  });
}

}  // namespace

DType computing_type(const Function& function, std::span<const Operand> operands) {
  DType dtype = promoted_type(function.computes == Computes::choice ? operands.subspan(1) : operands);
  if (function.computes == Computes::numeric && dtype == DType::boolean) dtype = DType::int8;
  if (function.computes == Computes::inexact) dtype = inexact_type(operands, dtype);
  if (function.computes == Computes::quotient && !is_inexact(dtype)) dtype = DType::float64;
  if (function.text.of(kind_of(dtype)).empty()) refuse_type(function, dtype);
  return dtype;
}

Array fuse(const Function& function, std::span<const Operand> operands) {
  const std::shared_ptr<Engine>& engine = engine_of(first_array(function, operands));
  Shape shape;
  for (const Operand& operand : operands) {
    if (operand.array() == nullptr) continue;
    check_engine(function.label(), *operand.array(), engine);
    shape = broadcast_shapes(function.label(), shape, operand.array()->shape());
  }
  const DType dtype = engine->precision().by_default(computing_type(function, operands));
  const DType result = function.yields == Yields::boolean ? DType::boolean
                       : function.yields == Yields::real  ? real_part(dtype)
                                                          : dtype;
  return bounded(engine, operands, [&] {
    Expression expression{shape};
    Instruction call{Op::call, result, &function};
    for (std::size_t at = 0; at < operands.size(); ++at) {
      const bool is_condition = at == 0 && function.computes == Computes::choice;
      call.from.at(at) = include_operand(expression, operands[at], is_condition ? DType::boolean : dtype);
    }
    expression.code.push_back(call);
    return expression;
  });
}

Array fuse_user(std::string_view label, const UserFunction& function, std::span<const Operand> operands) {
  Shape shape;
  for (const Operand& operand : operands) shape = broadcast_shapes(label, shape, operand.array()->shape());
  return bounded(engine_of(*operands[0].array()), operands, [&] {
    Expression expression{shape};
    Instruction call{Op::call, function.result, &function.row};
    for (std::size_t at = 0; at < operands.size(); ++at)
      call.from.at(at) = include_operand(expression, operands[at], operands[at].array()->dtype());
    expression.code.push_back(call);
    return expression;
  });
}

Array cast(const Array& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  const Operand operand = x;
  return bounded(engine_of(x), {&operand, 1}, [&] {
    Expression expression = expression_of(x);
    if (const Scalar* value = expression.as_constant())
      return Expression::constant(x.shape(), cast(*value, dtype));
    expression.code.push_back({Op::cast, dtype, nullptr, {static_cast<int>(expression.code.size()) - 1}});
    return expression;
  });
}

Array widened(const Array& x) { return cast(x, traits_of(x.dtype()).accumulated); }

Array as_floats(const Array& x) {
  return is_inexact(x.dtype()) ? x : cast(x, engine_of(x)->precision().by_default(DType::float64));
}

Expression keyed(std::string_view label, const Array& values, const Array& keys) {
  check_engine(label, keys, engine_of(values));
  const Shape shape = broadcast_shapes(label, values.shape(), keys.shape());
  const std::array<Operand, 2> operands{values, keys};
  return expression_of(bounded(engine_of(values), operands, [&] {
    Expression expression{shape};
    expression.key = include_operand(expression, operands[1], keys.dtype());
    const int value = include_operand(expression, operands[0], values.dtype());
    expression.code.push_back({Op::cast, values.dtype(), nullptr, {value}});
    return expression;
  }));
}

std::optional<Array> fuse_reduction(const Array& x, const std::vector<bool>& reduced,
                                    const Function& combine) {
  constexpr std::int64_t longest = 16;
  std::int64_t length = 1;
  for (std::size_t axis = 0; axis < reduced.size(); ++axis) length *= reduced[axis] ? x.shape()[axis] : 1;
  // A lone result is better finished on the host, where it is wanted.
  if (length == 0 || length > longest || (length > 1 && length == x.size())) return std::nullopt;
  Expression expression = unrolled(expression_of(x), reduced, combine);
  if (!expression.is_bounded()) return std::nullopt;
  return make_array(engine_of(x), std::move(expression));
}

}  // namespace tilecl::detail
