#pragma once

#include <string>

#include "runtime/description.hpp"

namespace tilecl::runtime {

/// The driver's limits, lowered to what really works.
Limits usable_limits(const Description& reported);

/// The compiler options for every built-in kernel.
std::string build_options(const Description& device);

}  // namespace tilecl::runtime
