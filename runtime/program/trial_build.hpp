#pragma once

#include "runtime/device/description.hpp"

// Shows whether a driver can build anything at all.
namespace tilecl::runtime {

/// Why the device cannot build a trivial kernel, or nothing. A success is kept in the kernel cache, and a
/// failure is not, as the user may mend the driver.
std::string build_defect(const Description& device);

/// The same whatever the cache holds, which it corrects.
std::string retried_build_defect(const Description& device);

}  // namespace tilecl::runtime
