#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "host/core/convert.hpp"
#include "host/core/extension.hpp"
#include "host/core/layout.hpp"

namespace tilecl::detail {

class Storage;
struct Function;
struct Reducer;

/// Something that an expression reads, laid out over the expression's whole shape.
struct Input {
  std::shared_ptr<Storage> storage;  ///< Without one, an item is its own address, as an int64.
  Layout layout;
  bool has_imprints = false;  ///< The expression's imprints speak for it in the order of a reduction.
  /// With one, the layout addresses the items of the extended array in C order.
  std::shared_ptr<const Extension> extension{};
  bool is_serial = false;  ///< Its first taps are the axes of the expression's serial reduction.
  bool operator==(const Input&) const = default;
};

/// What is left of an input once the array that read it has been evaluated. A reduction takes its items in
/// the order that the imprints call for, so that evaluation does not change its bits.
struct Imprint {
  Layout layout;
  std::int64_t item_bytes = 0;  ///< It is 0 for addresses.
  bool operator==(const Imprint&) const = default;
};

struct Constant {
  Scalar value;
  /// Constants are shared by origin, never by value, so that a kernel's source does not depend on values.
  std::uint64_t origin = 0;

  /// One with a new origin.
  static Constant of(const Scalar& value);
};

inline constexpr std::size_t most_operands = 8;
// These two are of one kernel.
inline constexpr int most_instructions = 128;
inline constexpr int most_inputs = 16;

struct Instruction {
  /// A row's result is what a reducer of the same kernel has given for the item's row.
  enum class Op : std::uint8_t { load, constant, row_result, serial_result, cast, call };

  Op op = Op::load;
  DType dtype = DType::boolean;
  const Function* function = nullptr;
  /// For a load, the input and its tap, counted in C order; for a constant or a row's result, its number or
  /// the reducer's; else instructions.
  std::array<int, most_operands> from{};
  bool operator==(const Instruction&) const = default;
};

inline constexpr std::size_t serial_axes = 3;
/// The most items that a reducer adds in a row; kernels/reduce/serial.cl has the same number.
inline constexpr std::int64_t longest_serial_run = 128;

/// A reduction that each item runs by itself, in a loop, as suits a window or the inner axis of all pairs.
/// Only the expressions of a plan have one.
struct SerialReduction {
  const Reducer* reducer = nullptr;
  std::array<std::int64_t, serial_axes> extents{};
  Input result{};  ///< The load that it stands in for. It tells one serial reduction from another.
  int term = 0;    ///< The instruction that gives the items to reduce.

  std::int64_t length() const { return extents[0] * extents[1] * extents[2]; }
};

/// Straight-line code whose last instruction gives an item. Views are pushed down into the inputs' layouts,
/// so any expression is a single kernel.
struct Expression {
  Shape shape{};
  std::vector<Input> inputs{};
  std::vector<Constant> constants{};
  std::vector<Instruction> code{};
  std::optional<int>
      key{};  ///< An instruction whose result goes with each item, such as a mask or an address.
  /// The instructions whose results a kernel stores, and then those that it reduces. If it is empty, the last
  /// instruction is the one output.
  std::vector<int> outputs{};
  /// For a map that runs the code for several passes: the input that each output replaces in the next, or -1.
  std::vector<int> feedback{};
  std::int64_t passes = 1;
  std::vector<Imprint> imprints{};
  std::optional<SerialReduction> serial{};

  static Expression load(Shape shape, Input input);
  static Expression constant(Shape shape, const Scalar& value);

  DType dtype() const { return code.back().dtype; }
  int output(std::size_t number) const {
    return outputs.empty() ? static_cast<int>(code.size()) - 1 : outputs[number];
  }
  DType output_type(std::size_t number) const { return code[output(number)].dtype; }
  /// The type of an input's items; the stored outputs are numbered after the inputs.
  DType operand_type(std::size_t operand) const;
  bool calls_user() const;
  /// The size of an item by which packs are chosen for a result of that type, if nothing is loaded.
  std::int64_t generated_item_bytes(DType type) const;
  /// The input, if the expression is nothing but a view of stored items.
  const Input* as_view() const;
  const Scalar* as_constant() const;
  bool has_extensions() const;
  /// True if it is small enough for one kernel on any device.
  bool is_bounded() const;
  /// The imprints for a dense copy of its items; none if that is reduced in the same order anyway.
  std::vector<Imprint> imprints_of_copy() const;
  void forget_imprints();
  /// The layouts of the stored items that it read as it was written.
  std::vector<const Layout*> written_layouts() const;

  /// Each returns an instruction's number, that of an equal one if there is any.
  int add(const Instruction& instruction);
  int add(const Constant& constant);
  int add_cast(int instruction, DType type);
  /// Adds another expression of the same shape, with every load moved on by its input's entry in `taps`. A
  /// load from the storage at place n of `row_results` becomes the result of reducer n. A load of what this
  /// one's serial reduction stands in for becomes that one's result. The other may have only the same serial
  /// reduction.
  int include(const Expression& other, std::span<const int> taps = {},
              std::span<const Storage* const> row_results = {});
};

/// The expression with its inputs laid out anew over `shape`.
template <class Move>
Expression viewed(Expression expression, Shape shape, const Move& move) {
  for (Input& input : expression.inputs) input.layout = move(std::move(input.layout));
  for (Imprint& imprint : expression.imprints) imprint.layout = move(std::move(imprint.layout));
  expression.shape = std::move(shape);
  return expression;
}

/// The same items in C order under another shape, if strides can express that for every input.
std::optional<Expression> reshaped(Expression expression, const Shape& shape);

/// Folds short axes into each item by writing out `combine` of all their positions. The axes disappear.
Expression unrolled(const Expression& expression, const std::vector<bool>& reduced, const Function& combine);

/// The axes from the one with the longest strides in memory to the one with the shortest.
std::vector<std::size_t> memory_order(const Expression& expression);

}  // namespace tilecl::detail
