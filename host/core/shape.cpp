#include "host/core/shape.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "host/core/refuse.hpp"

namespace tilecl::detail {

std::string shape_text(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::int64_t count_items(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

void check_shape(std::string_view function, const Shape& shape) {
  if (shape.size() > max_rank) refuse("{}: {} axes pass the limit of {}", function, shape.size(), max_rank);
  constexpr std::int64_t most_items = std::int64_t{1} << 56;
  std::int64_t items = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0) refuse("{}: the shape {} has a negative extent", function, shape_text(shape));
    if (extent > most_items / items) {
      refuse("{}: the shape {} passes the limit of 2**56 items", function, shape_text(shape));
    }
    items *= std::max<std::int64_t>(extent, 1);
  }
}

Shape broadcast_shapes(std::string_view function, const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (std::size_t back = 1; back <= shorter.size(); ++back) {
    std::int64_t& extent = result[result.size() - back];
    const std::int64_t other = shorter[shorter.size() - back];
    if (extent != other && extent != 1 && other != 1) {
      refuse("{}: the shapes {} and {} do not broadcast; from the last axis back, extents must be equal or 1",
             function, shape_text(a), shape_text(b));
    }
    if (extent == 1) extent = other;
  }
  check_shape(function, result);
  return result;
}

std::size_t normal_axis(std::string_view function, std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) {
    refuse(ErrorCause::axis, "{}: axis {} is out of range for an array of {} {}", function, axis, rank,
           rank == 1 ? "axis" : "axes");
  }
  return axis < 0 ? axis + count : axis;
}

std::vector<std::size_t> normal_axes(std::string_view function, const Axes& axes, std::size_t rank,
                                     bool unique) {
  std::vector<std::size_t> result;
  if (!axes.list()) {
    result.resize(rank);
    std::iota(result.begin(), result.end(), 0);
    return result;
  }
  for (const int axis : *axes.list()) {
    const std::size_t normal = normal_axis(function, axis, rank);
    if (unique && std::ranges::count(result, normal) > 0) refuse("{}: axis {} is repeated", function, axis);
    result.push_back(normal);
  }
  return result;
}

}  // namespace tilecl::detail
