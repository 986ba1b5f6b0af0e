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

}  // namespace tilecl::detail
