#pragma once

#include <tilecl/kernel.hpp>

#include "host/job/language/interpreter.hpp"
#include "host/ops/user/kernel_members.hpp"

namespace tilecl::detail {

/// Evaluates the fields of {"struct": [...]}, and lays them out as OpenCL C does. It sets the marks if some
/// field is more than a scalar, and so may have been meant with another alignment.
Bytes struct_of(const Syntax& fields, Interpreter& interpreter, StructMarks& marks);

}  // namespace tilecl::detail
