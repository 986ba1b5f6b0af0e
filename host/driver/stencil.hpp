#pragma once

#include <optional>

#include "host/codegen/parameters.hpp"

// Finds the shifted reads of one array in a tile of a map. These are pure functions.
namespace tilecl::detail {

/// A map on one tile. The bindings are the inputs' and then the targets'.
struct BoundMap {
  Expression expression;
  Shape extents;
  std::vector<Binding> bindings;

  /// Gives the tile other extents, if every operand's strides can follow.
  bool reshape(const Shape& shape);
};

/// The same map, in which the slices and rolls of each array that lie a few items apart are taps of one
/// input. There is none unless some of them lie in different rows.
std::optional<BoundMap> as_stencil(const Expression& expression, const Shape& extents,
                                   std::span<const Binding> bindings);

}  // namespace tilecl::detail
