#pragma once

#include "host/graph/node.hpp"

namespace tilecl::detail {

/// The definition of a sort that has not run yet. The settings are its axis, whether it descends, and whether
/// it gives positions.
Postponed waiting_sort(DType keys, const std::vector<std::int64_t>& settings);

}  // namespace tilecl::detail
