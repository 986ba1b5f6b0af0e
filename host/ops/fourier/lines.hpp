#pragma once

#include "host/graph/node.hpp"

namespace tilecl::detail {

enum class Transform { forward, inverse, from_real, to_real };

/// Transforms x along an axis, in boxes of whole lines. `length` is the signal's; the inverses divide by it.
/// For the real transforms it is even and at least 4. x has the type and the extent that the transform takes.
Array transform_lines(std::string_view function, Transform transform, const Array& x, std::size_t axis,
                      std::int64_t length);

}  // namespace tilecl::detail
