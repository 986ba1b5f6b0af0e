#pragma once

#include "runtime/device.hpp"

// Small kernels that show whether a driver can be trusted with something. Their verdicts are cached.

namespace tilecl::detail {

/// No standard says which work-items form a sub-group.
bool has_sound_sub_groups(runtime::Device& device, std::int64_t width);

/// The local memory that a kernel may declare. NVIDIA's driver reports 48 KiB, and its larger cards run more.
/// A lower limit of the user's holds.
std::uint64_t checked_local_bytes(runtime::Device& device);

/// Refuses a device whose compiler is known to lose items of private arrays, and does.
void check_compiler(runtime::Device& device);

/// Why the driver is of no use, or nothing. After a first success it only reads the kernel cache.
std::string driver_defect(const runtime::Description& description);

}  // namespace tilecl::detail
