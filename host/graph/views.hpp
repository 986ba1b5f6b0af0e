#pragma once

#include "host/graph/node.hpp"

// Views compute nothing. One of stored items is a leaf, and one of a lazy array follows its evaluation.
namespace tilecl::detail {

/// The array with its items laid out anew. `move` maps each old layout to the new one, linearly in its
/// strides.
Array view(const Array& x, Shape shape, const std::function<Layout(Layout)>& move);

/// The definition of a view of all of a postponed result. For each axis of that, the settings are the offset
/// and the strides of a View.
Postponed waiting_view(const Shape& shape, const std::vector<std::int64_t>& settings);

/// The same items in C order under another shape, if strides can express that.
std::optional<Array> reshaped_view(const Array& x, const Shape& shape);

/// The view of the items of x that lie in the box.
Array part_of(const Array& x, const Box& box);

/// Refuses a shape that x does not broadcast to.
Array broadcast_to(std::string_view function, const Array& x, const Shape& shape);

}  // namespace tilecl::detail
