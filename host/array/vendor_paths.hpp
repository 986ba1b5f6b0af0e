#pragma once

#include "host/array/generator.hpp"

// Which of the paths in kernels/lib/vendor.cl a kernel takes, by its device and the size of its groups.

namespace tilecl::detail {

/// PTX: an NVIDIA card's compute capability, or 0.
int ptx_level(const runtime::Device& device, std::int64_t group);

/// SUB_GROUP: the work-items that can read each other's registers, or 1.
std::int64_t sub_group_width(runtime::Device& device, std::int64_t group);

/// Those two, and GROUP.
std::vector<Define> group_defines(runtime::Device& device, std::int64_t group);

}  // namespace tilecl::detail
