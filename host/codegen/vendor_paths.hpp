#pragma once

#include "host/codegen/generator.hpp"
#include "host/codegen/group_size.hpp"

// These choose the paths in kernels/lib/vendor.cl that a kernel takes with groups of a given size.

namespace tilecl::detail {

/// PTX: an NVIDIA card's compute capability, or 0.
int ptx_level(const runtime::Device& device, std::int64_t group);

/// SUB_GROUP: the work-items that can read each other's registers, or 1.
std::int64_t sub_group_width(runtime::Device& device, std::int64_t group);

/// Those two, and GROUP.
std::vector<Define> group_defines(runtime::Device& device, std::int64_t group);

/// Whether a group may wait for messages from those before it, which LOOKS_BACK asks for.
bool groups_can_look_back(const runtime::Device& device);

/// Whether that many groups run at once and can wait for each other, which GRID_SYNC asks for.
bool can_sync_grid(const runtime::Device& device, std::int64_t group, std::int64_t count);

}  // namespace tilecl::detail
