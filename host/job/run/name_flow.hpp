#pragma once

#include <set>

#include "host/job/run/steps.hpp"

namespace tilecl::detail {

/// What a run of steps does to names.
struct NameFlow {
  std::set<std::string> read;     ///< Perhaps before they are assigned.
  std::set<std::string> bound;    ///< Perhaps given a new value.
  std::set<std::string> certain;  ///< Given a new value whichever way the steps go.
  std::set<std::string> written;  ///< Their items perhaps changed.
  bool reads_clock = false;       ///< Which computes every named array.
  bool reports = false;           ///< They may print or save.
  /// What is certain at each `break` and `continue` of the loop around the steps, if they have any.
  std::optional<std::set<std::string>> certain_at_jumps;

  void add(const Syntax& expression);
  void add(const Step& step);
  void add(const Steps& steps);
};

/// For each step, the names that nothing reads after it. `afterwards` is what follows the steps.
std::vector<std::vector<std::string>> names_dead_after(const Steps& steps, const NameFlow& afterwards);

/// `condition` is evaluated before each pass.
LoopBody loop_body(Steps steps, const Syntax& condition);
UsualPass usual_pass(const LoopBody& body, const std::string& counter);

/// Calls `visit` for each kernel step among the steps, and within them.
void for_each_kernel_step(const Steps& steps, const std::function<void(const KernelStep&)>& visit);

}  // namespace tilecl::detail
