#pragma once

#include "runtime/device.hpp"

namespace tilecl::detail {

/// The largest power of two that is within both the wish and the device's limits.
std::int64_t group_size(const runtime::Device& device, std::int64_t wanted,
                        std::int64_t local_bytes_per_item = 0);

}  // namespace tilecl::detail
