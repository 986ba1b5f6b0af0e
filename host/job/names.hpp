#pragma once

#include <optional>
#include <set>
#include <string>

#include "host/job/syntax.hpp"

namespace tilecl::detail {

/// The value of pi, inf, nan or a type's name, unless a variable hides it.
std::optional<Value> predefined(std::string_view name);

/// Finds, without evaluating anything, the unknown names and the wrong calls in code.
class NameChecker {
 public:
  void define(const std::string& name) { defined_.insert(name); }
  void check(const Syntax& expression) const;
  /// Also defines what the statement assigns.
  void check(const Statement& statement);

 private:
  void check_variable(const std::string& name) const;
  void define_targets(const Syntax& target);

  std::set<std::string> defined_;
};

}  // namespace tilecl::detail
