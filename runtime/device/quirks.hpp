#pragma once

#include <string>

#include "runtime/device/description.hpp"

namespace tilecl::runtime {

/// The driver's limits, lowered to what really works.
Limits usable_limits(const Description& reported);

/// Why a device with this CL_DEVICE_OPENCL_C_VERSION cannot be used, or nothing.
std::string language_defect(std::string_view version);

/// Whether CL_KERNEL_WORK_GROUP_SIZE is really the largest group that a kernel can run.
bool reports_kernel_group(const Description& device);

/// The source that has to precede a program for its kernels to run the device's largest groups, or nothing.
std::string large_group_prelude(const Description& device);

/// Whether each local size of a kernel has its own copy of the program-scope variables.
bool copies_variables(const Description& device);

/// Asked for a program's binary, PoCL 6 compiles each kernel once more for any group size, and its optimiser
/// then ends the process on kernels as plain as int32(arange(n)).
bool may_abort_on_binary_request(const Description& device);

/// While another process compiles the same kernel, PoCL may give a binary without its bitcode. Loading that
/// ends the process.
bool is_incomplete_binary(std::string_view binary);

/// Whether threads gain by building at once. PoCL and NVIDIA's driver make them take turns.
bool builds_side_by_side(const Description& device);

/// The build log, with the places that the source's #line directives give.
std::string with_original_places(const Description& device, const std::string& log, std::string_view source);

/// Whether a build failed only because the driver cannot describe a kernel without parameters.
bool is_failure_to_describe(std::string_view message);

/// Mesa's rusticl, on its software device at least, loses structs that an unrolled loop copies into a private
/// array. It does in 22.3 and in 25.0, and not in 26.2.
bool may_lose_structs(const Description& device);

/// Whether a build failed with no complaint about its source, and may succeed when it is tried again.
bool is_passing_failure(std::string_view log);

/// The compiler options, each after a space, that let any program reach all of the device's largest buffer.
std::string addressing_options(const Description& device);

/// What to give the driver for a program's source and options.
struct BuildInput {
  std::string source;
  std::string options;
};

/// Under NVIDIA's driver, -w silences all of the process's later builds too, and a build from its own cache
/// has no log. So there a pragma stands in for that option, and any other build matches no earlier one.
BuildInput build_input(const Description& device, std::string source, std::string options);

/// The compiler options for every built-in kernel.
std::string build_options(const Description& device);

}  // namespace tilecl::runtime
