#pragma once

#include <tilecl/kernel.hpp>

#include "host/job/language/interpreter.hpp"

namespace tilecl::detail {

/// Evaluates the fields of {"struct": [...]}, and lays them out as OpenCL C does.
Bytes struct_of(const Syntax& fields, Interpreter& interpreter);

}  // namespace tilecl::detail
