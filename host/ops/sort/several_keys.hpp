#pragma once

#include <tilecl/array.hpp>

namespace tilecl::detail {

/// The positions that sort by the last key, and equals by the earlier ones. Complex keys go by their real
/// parts first.
Array lexsort(const std::vector<Array>& keys, int axis);

}  // namespace tilecl::detail
