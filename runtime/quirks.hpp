#pragma once

#include <string>

#include "runtime/description.hpp"

namespace tilecl::runtime {

/// The driver's limits, lowered to what really works.
Limits usable_limits(const Description& reported);

/// Whether CL_KERNEL_WORK_GROUP_SIZE is really the largest group that a kernel can run.
bool reports_kernel_group(const Description& device);

/// The build log, with the places that the source's #line directives give.
std::string with_original_places(const std::string& log, std::string_view source);

/// Whether a build failed only because the driver cannot describe a kernel without parameters.
bool is_failure_to_describe(std::string_view message);

/// Mesa's rusticl loses structs that are copied into private arrays: 22.3 those with padding, which
/// build_options() rules out, and 25.0 on llvmpipe all of them.
bool mishandles_structs(const Description& device);

/// Mesa's software device guards against endless loops in that way.
bool cuts_loops_short(const Description& device);

/// The compiler options for every built-in kernel.
std::string build_options(const Description& device);

}  // namespace tilecl::runtime
