#pragma once

#include <functional>

#include "host/job/language/syntax.hpp"
#include "host/ops/call/builtin.hpp"

// What follows a dot: the members of modules, and the attributes and methods of values.
namespace tilecl::detail {

/// The full name of an attribute or a method, if it is a member of `np`, another module or `device`. A
/// variable of that name hides those.
std::optional<std::string> module_member(const Syntax& syntax,
                                         const std::function<bool(const std::string&)>& is_variable);
bool is_module(std::string_view name);
bool is_method(const std::string& name);

/// These refuse a name that no module, or no value, has.
void check_member(const std::string& name);
void check_attribute(std::string_view name);
void check_method(const std::string& name, const std::vector<std::string>& keywords);

Value member_value(const Context& context, const std::string& name);
Value attribute_of(const Context& context, const Value& owner, std::string_view name);
/// The function that takes the owner as its first argument.
const Builtin& method_of(const Value& owner, const std::string& name);

/// The value of pi, inf, nan or a type's name, unless a variable hides it.
std::optional<Value> predefined(std::string_view name);

}  // namespace tilecl::detail
