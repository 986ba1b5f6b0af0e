#pragma once

#include "host/job/run/json.hpp"
#include "host/job/run/steps.hpp"

namespace tilecl::detail {

/// A string is an expression; a number, true, false, null or a list stands for itself.
Syntax parse_term(const Json& json);
/// One item of a kernel step's "args".
KernelStep::Argument parse_argument(const Json& json);

}  // namespace tilecl::detail
