#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "host/core/convert.hpp"
#include "host/core/layout.hpp"

namespace tilecl::detail {

class Storage;
struct Function;

/// Something that an expression reads, laid out over the expression's whole shape.
struct Input {
  std::shared_ptr<Storage> storage;  ///< Without one, an item is its own address, as an int64.
  Layout layout;
  bool operator==(const Input&) const = default;
};

struct Constant {
  Scalar value;
  /// Constants are shared by origin, never by value, so that a kernel's source does not depend on values.
  std::uint64_t origin = 0;
};

inline constexpr std::size_t most_operands = 8;

struct Instruction {
  enum class Op : std::uint8_t { load, constant, cast, call };

  Op op = Op::load;
  DType dtype = DType::boolean;
  const Function* function = nullptr;
  /// For a load, the input and its tap, counted in C order; for a constant, its number; else instructions.
  std::array<int, most_operands> from{};
  bool operator==(const Instruction&) const = default;
};

/// The lazy graph of one array, as straight-line code whose last instruction gives an item. Views are pushed
/// down into the inputs' layouts, so any expression is a single kernel.
struct Expression {
  Shape shape;
  std::vector<Input> inputs{};
  std::vector<Constant> constants{};
  std::vector<Instruction> code{};
  std::optional<int>
      key{};  ///< An instruction whose result goes with each item, such as a mask or an address.

  static Expression load(Shape shape, Input input);
  static Expression constant(Shape shape, const Scalar& value);

  DType dtype() const { return code.back().dtype; }
  /// The input, if the expression is nothing but a view of stored items.
  const Input* as_view() const;
  const Scalar* as_constant() const;
  /// True if it is small enough for one kernel on any device.
  bool is_bounded() const;

  /// Each returns an instruction's number, that of an equal one if there is any.
  int add(const Instruction& instruction);
  /// Adds another expression of the same shape, with every load moved on by its input's entry in `taps`.
  int include(const Expression& other, std::span<const int> taps = {});
};

/// The expression with its inputs laid out anew over `shape`.
template <class Move>
Expression viewed(Expression expression, Shape shape, Move move) {
  for (Input& input : expression.inputs) input.layout = move(std::move(input.layout));
  expression.shape = std::move(shape);
  return expression;
}

/// Folds short axes into each item by writing out `combine` of all their positions. The axes disappear.
Expression unrolled(const Expression& expression, const std::vector<bool>& reduced, const Function& combine);

/// The axes from the one with the longest strides in memory to the one with the shortest.
std::vector<std::size_t> memory_order(const Expression& expression);

}  // namespace tilecl::detail
