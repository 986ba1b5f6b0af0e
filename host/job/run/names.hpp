#pragma once

#include <optional>
#include <set>
#include <string>

#include "host/job/run/steps.hpp"

namespace tilecl::detail {

/// Finds, without evaluating anything, the unknown names and the wrong calls in code.
class NameChecker {
 public:
  void define(const std::string& name) { defined_.insert(name); }
  void check(const Syntax& expression) const;
  /// The same, but it may be a call of `np.add.at`, whose result is the changed array.
  void check_call_or_value(const Syntax& expression) const;
  /// Also defines what the steps may assign.
  void check(const Steps& steps);
  void check(const KernelStep& step);
  void check(const ProgramEntry& program) const;
  void define_function(const std::string& name) { functions_.push_back(name); }

 private:
  void check(const Statement& statement);

  void check(const CountStep& step);
  void check(const ListStep& step);
  void check(const WhileStep& step);
  void check(const PrintStep& step) const;
  void check(const SaveStep& step) const;
  void check(const BranchStep& step);
  void check(const LoopBody& body);
  void check(const JumpStep& /*step*/) {}
  /// An attribute or a method.
  void check_dotted(const Syntax& syntax) const;
  void check_call(const Syntax& call) const;
  void check_variable(const std::string& name) const;
  void define_targets(const Syntax& target);

  std::set<std::string> defined_;
  std::vector<std::string> functions_;
};

}  // namespace tilecl::detail
