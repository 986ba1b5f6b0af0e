#pragma once

#include <string>
#include <string_view>
#include <tilecl/array.hpp>

namespace tilecl::detail {

inline constexpr std::size_t max_rank = 32;

/// For example "(3,)" or "(2, 5)".
std::string shape_text(const Shape& shape);

std::int64_t count_items(const Shape& shape);

/// Refuses negative extents, too many axes, and more items than can be addressed.
void check_shape(std::string_view function, const Shape& shape);

Shape broadcast_shapes(std::string_view function, const Shape& a, const Shape& b);

/// An axis counted from the front.
std::size_t normal_axis(std::string_view function, std::int64_t axis, std::size_t rank);
/// The given axes, or all of them; with `unique`, a repeated one is refused.
std::vector<std::size_t> normal_axes(std::string_view function, const Axes& axes, std::size_t rank,
                                     bool unique = true);

}  // namespace tilecl::detail
