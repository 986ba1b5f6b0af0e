#pragma once

#include <string>

#include "runtime/launch/range_plan.hpp"
#include "runtime/program/user_source.hpp"

namespace tilecl::runtime {

/// The text of a user's program whose work-item functions answer for the whole range, in the window of groups
/// from `origin` on. If that cannot be had, it does not compile.
std::string split_source(const UserSource& source, const Range& range, const Triple& origin);

}  // namespace tilecl::runtime
