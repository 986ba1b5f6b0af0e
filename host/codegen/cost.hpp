#pragma once

#include <span>

#include "host/codegen/parameters.hpp"

namespace tilecl::detail {

/// Whether an item takes at least half as much as a call of the driver's library.
bool is_costly(const Expression& expression);

/// The grid with the cost and the bytes of computing an expression over a tile.
runtime::Grid costed(runtime::Grid grid, const Expression& expression, const Shape& extents,
                     std::span<const Binding> bindings);

}  // namespace tilecl::detail
