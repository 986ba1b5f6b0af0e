#include "host/job/names.hpp"

#include <cmath>
#include <numbers>

#include "host/array/refuse.hpp"
#include "host/array/types.hpp"
#include "host/job/operators.hpp"
#include "host/job/table.hpp"
#include "runtime/text.hpp"

namespace tilecl::detail {

std::optional<Value> predefined(std::string_view name) {
  if (name == "pi") return std::numbers::pi;
  if (name == "inf") return INFINITY;
  if (name == "nan") return NAN;
  if (name == "int" || name == "float" || name == "complex") return std::string(name_of(dtype_named(name)));
  for (int dtype = 0; dtype < dtype_count; ++dtype) {
    if (name == name_of(static_cast<DType>(dtype))) return std::string(name);
  }
  return std::nullopt;
}

void NameChecker::check(const Syntax& expression) const {
  if (expression.kind == Syntax::Kind::name) check_variable(expression.text);
  if (expression.kind == Syntax::Kind::call) builtin_named(expression.text).match(expression.words);
  if (expression.kind == Syntax::Kind::attribute) {
    const Syntax& owner = expression.children[0];
    const bool of_device =
        owner.kind == Syntax::Kind::name && owner.text == "device" && !defined_.contains("device");
    if (!of_device) check(owner);
    return check_attribute(expression.text, of_device);
  }
  for (const Syntax& child : expression.children) check(child);
}

void NameChecker::check(const Statement& statement) {
  check(statement.value);
  if (statement.message) check(*statement.message);
  if (statement.target) define_targets(*statement.target);
}

void NameChecker::check_variable(const std::string& name) const {
  if (defined_.contains(name) || predefined(name)) return;
  if (find_builtin(name) != nullptr) refuse("'{0}' is a function, not a variable; call it as {0}(...)", name);
  std::vector<std::string> known(defined_.begin(), defined_.end());
  known.insert(known.end(), {"True", "False", "None", "inf", "nan", "device"});
  const std::string hint = runtime::suggestion(name, known);
  refuse("unknown name '{}'{}", name, hint.empty() ? "; no param, input or earlier step defines it" : hint);
}

void NameChecker::define_targets(const Syntax& target) {
  if (target.kind == Syntax::Kind::name) return define(target.text);
  if (target.kind == Syntax::Kind::index) return check(target);
  for (const Syntax& part : target.children) define_targets(part);
}

}  // namespace tilecl::detail
