#pragma once

#include <string_view>
#include <tilecl/value.hpp>
#include <vector>

// What the job language's operators, attributes and indexes do to values.
namespace tilecl::detail {

Value unary_operation(const Context& context, std::string_view symbol, const Value& operand);
Value binary_operation(const Context& context, std::string_view symbol, const Value& left,
                       const Value& right);

/// Refuses a name that is no attribute of an array, or of `device`.
void check_attribute(std::string_view name, bool of_device);
Value attribute_of(const Context& context, const Value& owner, std::string_view name);
Value device_attribute(const Context& context, std::string_view name);

/// One position of an index that is neither a slice nor an ellipsis.
Index index_from(const Context& context, const Value& value);
Value indexed(const Value& owner, const std::vector<Index>& index);

}  // namespace tilecl::detail
