#include "host/graph/fuse.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/graph/agenda.hpp"
#include "host/graph/epilogue.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/flatten.hpp"
#include "host/graph/growth.hpp"
#include "host/graph/views.hpp"

namespace tilecl::detail {
namespace {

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
  if (is_half(promoted) || !std::ranges::all_of(operands, is_array)) return inexact(promoted);
  return promote(inexact(operands.front().array()->dtype()), inexact(operands.back().array()->dtype()));
}

DType yielded_type(Yields yields, DType dtype) {
  if (yields == Yields::boolean) return DType::boolean;
  if (yields == Yields::real) return real_part(dtype);
  if (yields == Yields::complex) return promote(dtype, DType::complex64);
  if (yields == Yields::bits) return unsigned_type(item_bytes(dtype));
  return dtype;
}

/// `ref_of` gives the node for each operand that is an array.
template <class TypeOf, class RefOf>
std::shared_ptr<Node> application(const std::shared_ptr<Engine>& engine, Shape shape, DType dtype,
                                  const Function* function, std::span<const Operand> operands, TypeOf type_of,
                                  RefOf ref_of) {
  Apply apply{function, {}};
  apply.arguments.reserve(operands.size());
  std::vector<NodeRef> arrays;
  arrays.reserve(operands.size());
  FingerprintBuilder fingerprint;
  fingerprint << (function != nullptr ? function->name : std::string_view()) << dtype;
  for (const Operand& operand : operands) {
    Apply::Argument& argument =
        apply.arguments.emplace_back(Apply::Argument{type_of(apply.arguments.size())});
    fingerprint << argument.dtype << (operand.array() != nullptr);
    if (operand.array() != nullptr) {
      fingerprint << arrays.emplace_back(ref_of(*operand.array()))->fingerprint;
    } else {
      argument.constant = Constant::of(scalar_of(*operand.number(), argument.dtype));
      fingerprint << argument.constant->value.bytes;
    }
  }
  auto node = std::make_shared<Node>(engine, std::move(shape), dtype, std::move(apply), std::move(arrays));
  node->identify(fingerprint.finish());
  return node;
}

/// Such code may grow with each pass of a loop, and would need a new kernel for the operation each time.
bool has_history(const Node& node) {
  const auto is_simple = [](const NodeRef& operand) { return operand->is_simple(); };
  return node.operands.empty() ? !node.is_simple() : !std::ranges::all_of(node.operands, is_simple);
}

/// The one operation of that shape whose epilogue a function of these operands could be.
Node* operation_to_follow(const Shape& shape, std::span<const Operand> operands) {
  Node* found = nullptr;
  for (const Operand& operand : operands) {
    if (operand.array() == nullptr) continue;
    Node& node = *Handles::node(*operand.array());
    Node* own = open_operation(node);
    if (own == nullptr && has_history(node)) return nullptr;
    if (own == nullptr) continue;
    if (own->shape != shape || (found != nullptr && found != own)) return nullptr;
    found = own;
  }
  return found;
}

/// The lazy application of a function, or a cast. `type_of` gives the type as which it takes each operand.
template <class TypeOf>
Array applied(const std::shared_ptr<Engine>& engine, Shape shape, DType dtype, const Function* function,
              std::span<const Operand> operands, TypeOf type_of) {
  return engine->locked([&] {
    if (Node* operation = operation_to_follow(shape, operands);
        operation != nullptr && may_plan_ahead(*engine)) {
      const NodeRef kept(operation->shared_from_this());
      const auto stand_in = [&](const Array& x) {
        Node& node = *Handles::node(x);
        return ref_to(open_operation(node) != nullptr ? make_array(engine, epilogue_code(node)) : x);
      };
      std::shared_ptr<Node> epilogue =
          as_epilogue(*application(engine, shape, dtype, function, operands, type_of, stand_in), *operation);
      if (epilogue) return add_pending(std::move(epilogue), true);
    }
    return add_lazy(application(engine, std::move(shape), dtype, function, operands, type_of, ref_to));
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
  const DType result = yielded_type(function.yields, dtype);
  return applied(engine, std::move(shape), result, &function, operands, [&](std::size_t at) {
    return at == 0 && function.computes == Computes::choice ? DType::boolean : dtype;
  });
}

Array fuse_user(std::string_view label, const UserFunction& function, std::span<const Operand> operands) {
  Shape shape;
  for (const Operand& operand : operands) shape = broadcast_shapes(label, shape, operand.array()->shape());
  return applied(engine_of(*operands[0].array()), std::move(shape), function.result, &function.row, operands,
                 [&](std::size_t at) { return operands[at].array()->dtype(); });
}

Array cast(const Array& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  const Node& node = *Handles::node(x);
  const std::optional<Scalar> constant = node.engine->locked([&] {
    const Scalar* value = node.is_simple() ? node.as<Expression>()->as_constant() : nullptr;
    return value != nullptr ? std::optional(*value) : std::nullopt;
  });
  if (constant) return make_array(node.engine, Expression::constant(x.shape(), cast(*constant, dtype)));
  const Operand operand = x;
  return applied(node.engine, x.shape(), dtype, nullptr, {&operand, 1},
                 [&](std::size_t /*at*/) { return dtype; });
}

Array fuse_from_bits(const Function& function, const Array& bits, DType dtype) {
  const Operand operand = bits;
  return applied(engine_of(bits), bits.shape(), dtype, &function, {&operand, 1},
                 [&](std::size_t /*at*/) { return bits.dtype(); });
}

Array widened(const Array& x) { return cast(x, traits_of(x.dtype()).accumulated); }

Array as_floats(const Array& x) {
  return is_inexact(x.dtype()) ? widened_halves(x)
                               : cast(x, engine_of(x)->precision().by_default(DType::float64));
}

Array widened_halves(const Array& x) { return cast(x, widened_half(x.dtype())); }

Array rounded_to_half(const Array& result, DType dtype) {
  return result.dtype() == widened_half(dtype) ? cast(result, dtype) : result;
}

Expression keyed(std::string_view label, const Array& values, const Array& keys) {
  check_engine(label, keys, engine_of(values));
  const Shape shape = broadcast_shapes(label, values.shape(), keys.shape());
  return engine_of(values)->locked([&] {
    for (;;) {
      Expression expression{shape};
      expression.key = expression.include(expression_of(broadcast_to(label, keys, shape)));
      const int value = expression.include(expression_of(broadcast_to(label, values, shape)));
      expression.code.push_back({Instruction::Op::cast, values.dtype(), nullptr, {value}});
      if (expression.is_bounded()) return expression;
      const auto length = [](const Array& x) { return expression_of(x).code.size(); };
      const Array& longer = length(keys) > length(values) ? keys : values;
      if (length(longer) == 1) return expression;
      longer.eval();
    }
  });
}

Array with_loads_replaced(const std::shared_ptr<Engine>& engine, const Expression& expression,
                          const Shape& shape, const std::function<Array(const Input&)>& load) {
  using Op = Instruction::Op;
  std::vector<Array> values;
  for (const Instruction& step : expression.code) {
    if (step.op == Op::load) {
      const Input& input = expression.inputs[step.from[0]];
      values.push_back(load({input.storage, at_tap(input.layout, step.from[1])}));
    } else if (step.op == Op::constant) {
      values.push_back(
          make_array(engine, Expression::constant(shape, expression.constants[step.from[0]].value)));
    } else {
      std::vector<Operand> operands;
      for (const int from : std::span(step.from).first(step.op == Op::cast ? 1 : step.function->arity))
        operands.emplace_back(values[from]);
      values.push_back(applied(engine, shape, step.dtype, step.function, operands, [&](std::size_t at) {
        return step.op == Op::cast ? step.dtype : operands[at].array()->dtype();
      }));
    }
  }
  return values.back();
}

std::optional<Array> fuse_reduction(const Array& x, const std::vector<bool>& reduced,
                                    const Function& combine) {
  constexpr std::int64_t longest = 16;
  std::int64_t length = 1;
  for (std::size_t axis = 0; axis < reduced.size(); ++axis) length *= reduced[axis] ? x.shape()[axis] : 1;
  // A lone result is better finished on the host, where it is wanted.
  if (length == 0 || length > longest || (length > 1 && length == x.size())) return std::nullopt;
  Shape shape;
  for (std::size_t axis = 0; axis < reduced.size(); ++axis) {
    if (!reduced[axis]) shape.push_back(x.shape()[axis]);
  }
  return engine_of(x)->locked([&]() -> std::optional<Array> {
    auto node = std::make_shared<Node>(engine_of(x), shape, x.dtype(), Unroll{reduced, &combine},
                                       std::vector{ref_to(x)});
    const Flattened flat = flatten(*node);
    if (flat.obstacle != nullptr || !flat.expression.is_bounded()) return std::nullopt;
    node->code_size = CodeSize::of(flat.expression);
    node->identify(
        (FingerprintBuilder() << node->operands[0]->fingerprint << reduced << combine.name).finish());
    return add_lazy(std::move(node));
  });
}

}  // namespace tilecl::detail
