#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tilecl/error.hpp>
#include <tilecl/value.hpp>

#include "host/ops/elementwise/wide_integers.hpp"

// Takes a value as what an operator or a function needs. `what` names that need in an error.
namespace tilecl::detail {

/// For example "a float32 array of shape (3,)".
std::string describe(const Value& value);
[[noreturn]] void refuse_value(std::string_view what, std::string_view wanted, const Value& value,
                               ErrorCause cause = ErrorCause::none);

Value tuple_of(const std::vector<Array>& arrays);
Value value_of(const Operand& operand);
/// Appends the arrays in a value, also those within its tuples.
void append_arrays(std::vector<Array>& arrays, const Value& value);
/// Starts computing the arrays in a value. A view has nothing left to compute.
void compute_lazy(const Value& value);

/// Numbers and nested lists become arrays, as with NumPy's array().
Array to_array(const Context& context, const Value& value, std::string_view what,
               std::optional<DType> dtype = {});
/// As to_array(), but a sparse matrix stays one.
Value to_type(const Context& context, const Value& value, std::string_view what, DType dtype);
Operand to_operand(const Context& context, const Value& value, std::string_view what);
/// Without fp64, a real number or lists of them in the form that meets those integers unrounded, and the
/// integers as an array. Nothing if the two are of other kinds.
std::optional<std::pair<Split, Array>> to_split(const Context& context, const Value& reals,
                                                const Value& integers, std::string_view what,
                                                bool negates = false);

// These also take an array of one item, and wait for it.
Number to_number(const Value& value, std::string_view what);
double to_real(const Value& value, std::string_view what);
/// A whole float serves too.
std::int64_t to_integer(const Value& value, std::string_view what);
bool to_truth(const Value& value, std::string_view what);

/// One integer, or a tuple of them.
std::vector<std::int64_t> to_integers(const Value& value, std::string_view what);
/// A type's name, also as NumPy's short codes such as 'f4' spell it.
DType to_dtype(const Value& value, std::string_view what);
const std::string& to_string(const Value& value, std::string_view what);

}  // namespace tilecl::detail
