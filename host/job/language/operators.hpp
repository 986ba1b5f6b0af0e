#pragma once

#include <string_view>
#include <tilecl/value.hpp>
#include <vector>

// What the job language's operators and indexes do to values.
namespace tilecl::detail {

Value unary_operation(const Context& context, std::string_view symbol, const Value& operand);
Value binary_operation(const Context& context, std::string_view symbol, const Value& left,
                       const Value& right);
/// What `left` is after `+=` and its like: an array keeps its shape and type, by NumPy's casting rule.
Value operation_in_place(const Context& context, std::string_view symbol, const Value& left,
                         const Value& right);

/// One position of an index that is neither a slice nor an ellipsis.
Index index_from(const Context& context, const Value& value);
Value indexed(const Value& owner, const std::vector<Index>& index);

}  // namespace tilecl::detail
