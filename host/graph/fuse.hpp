#pragma once

#include <optional>
#include <span>
#include <tilecl/array.hpp>

#include "host/codegen/expression.hpp"
#include "host/core/function.hpp"
#include "host/engine/engine.hpp"

// Builds the lazy graph. Nothing here computes, unless a graph would outgrow one kernel.
namespace tilecl::detail {

/// The type in which the function computes on these operands, at least one of which is an array.
DType computing_type(const Function& function, std::span<const Operand> operands);

/// Broadcasts and casts the operands, and applies the function.
Array fuse(const Function& function, std::span<const Operand> operands);

/// Broadcasts the operands, which are arrays of the types that the function was defined for.
Array fuse_user(std::string_view label, const UserFunction& function, std::span<const Operand> operands);

Array cast(const Array& x, DType dtype);

/// Applies a function that yields `from_bits`.
Array fuse_from_bits(const Function& function, const Array& bits, DType dtype);

/// Integers are summed in 64 bits, and halves as float32.
Array widened(const Array& x);
/// Floats for work of several steps: integers become the default float, and halves float32.
Array as_floats(const Array& x);
/// Halves as float32, and any other array as it is.
Array widened_halves(const Array& x);
/// Undoes the widening: if `dtype` is a half, a result of float32 is rounded to it. Any other stays as it is.
Array rounded_to_half(const Array& result, DType dtype);

/// The values and their keys, broadcast together. `label` names the caller in an error.
Expression keyed(std::string_view label, const Array& values, const Array& keys);

/// The expression's code over `shape`, with each load replaced by the array that `load` gives for what it
/// reads.
Array with_loads_replaced(const std::shared_ptr<Engine>& engine, const Expression& expression,
                          const Shape& shape, const std::function<Array(const Input&)>& load);

/// The reduction by `combine` as element-wise work, if its axes are short enough for that.
std::optional<Array> fuse_reduction(const Array& x, const std::vector<bool>& reduced,
                                    const Function& combine);

}  // namespace tilecl::detail
