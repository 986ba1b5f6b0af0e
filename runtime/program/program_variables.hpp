#pragma once

#include <functional>
#include <set>
#include <string>

#include "runtime/program/declarations.hpp"
#include "runtime/program/signature.hpp"
#include "runtime/program/user_source.hpp"

namespace tilecl::runtime {

/// The program-scope and static variables that OpenCL C 2.0 allows in a user's program. Each build, on each
/// device, has a copy of its own. Drivers' queries do not tell of them, so the source is read.
class ProgramVariables {
 public:
  /// `compile` is called only if there may be some, to ask which branches of conditions are taken.
  ProgramVariables(const UserSource& source, const std::function<Signatures(const UserSource&)>& compile);

  /// The names of those that the kernel can reach, less those that never change.
  std::set<std::string> used_by(const std::string& kernel) const;

 private:
  Declarations declarations_;
};

}  // namespace tilecl::runtime
