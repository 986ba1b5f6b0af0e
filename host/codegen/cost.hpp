#pragma once

#include <span>

#include "host/codegen/parameters.hpp"

namespace tilecl::detail {

/// The grid with the cost and the bytes of computing an expression over a tile.
runtime::Grid costed(runtime::Grid grid, const Expression& expression, const Shape& extents,
                     std::span<const Binding> bindings);

}  // namespace tilecl::detail
