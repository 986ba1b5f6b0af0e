#pragma once

#include <optional>

#include "host/graph/node.hpp"

namespace tilecl::detail {

/// As sums_by_id(), in fixed point and so without rounding before the end. There is none for values that are
/// complex, not finite or of too many magnitudes, or for more bins than a buffer holds. Call it under the
/// lock.
std::optional<Array> exact_sums_by_id(const Array& ids, const Array& values, std::int64_t count);

}  // namespace tilecl::detail
