#pragma once

#include "host/ops/call/builtin.hpp"
#include "host/ops/call/category.hpp"

// A category is an array of codes that knows its labels. Whatever only picks or moves codes hands them on.

namespace tilecl::detail {

/// Nothing unless it compares a category with text. Two of different dictionaries get a notice.
std::optional<Value> compared_with_label(const Context& context, std::string_view symbol, const Value& left,
                                         const Value& right);

/// `part` is the array that `index` has picked from `owner`.
Value part_of_category(const Value& owner, const std::vector<Index>& index, Array part);

/// `items` are those of `owner` in another order.
Value reordered_category(const Value& owner, Array items);

/// Runs a built-in function, whose arguments may be categories.
Value call_with_categories(const Context& context, const Scope& scope, const Builtin& row,
                           const std::vector<std::string>& keywords, std::vector<Value> arguments);

}  // namespace tilecl::detail
