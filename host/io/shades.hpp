#pragma once

#include "host/io/writers.hpp"

namespace tilecl::detail {

/// Refuses a "range" that cannot scale the items.
void check_range(const Saved& saved);

/// As in_order(), but it gives bytes, from 0 to 255 across the output's "range" or else across the finite
/// items. NaN gives 0.
void shades_in_order(const Saved& saved, std::int64_t run,
                     const std::function<void(std::span<const std::byte>)>& take);

}  // namespace tilecl::detail
