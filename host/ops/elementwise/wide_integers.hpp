#pragma once

#include <functional>
#include <optional>
#include <span>
#include <tilecl/array.hpp>

#include "host/core/function.hpp"

// NumPy takes integers to float64 before most arithmetic. Without fp64 that would be float32, which rounds
// times and counts by more than they differ. These work on the integers themselves, and round only the
// result.

namespace tilecl::detail {

/// Whether x holds integers of 32 or 64 bits, on devices without fp64.
bool rounds_as_float(const Array& x);
/// Whether that is so of `integers`, and `other` would turn them into real floats.
bool rounds_beside(const Operand& integers, const Operand& other);

/// Real numbers in a form that compares exactly with an array of integers.
struct Split {
  Array whole;                    ///< The nearest in their widened type; for NaN, the largest.
  Array excess;                   ///< The rest, as float32.
  bool is_whole_nonzero = false;  ///< It is one such number.
};

Split split(const Operand& reals, const Array& integers);
Split split(std::span<const Number> reals, const Shape& shape, const Array& integers);

/// `integers - origins` as float32, where `origins` has their type.
Array float_difference(const Array& integers, const Array& origins);

/// A comparison, +, -, % or // of the two, in the order that `integers_first` gives, and otherwise nothing.
/// For +, `reals` has to be negated.
std::optional<Array> compute_split(const Function& function, const Array& integers, const Split& reals,
                                   bool integers_first);
/// Nothing unless rounding an operand first could change all the digits of the result.
std::optional<Array> compute_on_wide_integers(const Function& function, std::span<const Operand> operands);

/// Totals of integers, rounded to float32 afterwards. `add_up` sums in the type that it is given.
Array float_totals(const Array& integers, const std::function<Array(const Array&)>& add_up);

}  // namespace tilecl::detail
