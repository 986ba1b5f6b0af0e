#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <tilecl/create.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/function.hpp"
#include "host/core/shape.hpp"
#include "host/graph/views.hpp"
#include "host/graph/write.hpp"
#include "host/ops/index/indexing.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// Refuses positions outside the array. An axis that does not move gets the stride 0.
Layout checked_positions(std::string_view function, const Array& x, const Strided& items) {
  check_shape(function, items.shape);
  if (items.strides.size() != items.shape.size())
    refuse("{}: {} strides do not match the shape {}", function, items.strides.size(),
           shape_text(items.shape));
  Layout positions{0, std::vector<std::int64_t>(items.shape.size())};
  if (count_items(items.shape) == 0) return positions;
  positions.offset = items.offset;
  Wide lowest = items.offset;
  Wide highest = items.offset;
  for (std::size_t axis = 0; axis < items.shape.size(); ++axis) {
    if (items.shape[axis] > 1) positions.strides[axis] = items.strides[axis];
    (items.strides[axis] < 0 ? lowest : highest) += Wide{items.strides[axis]} * (items.shape[axis] - 1);
  }
  if (lowest < 0 || highest >= x.size()) {
    refuse(ErrorCause::index, "{}: the shape {} with the strides {} from {} on leaves an array of {} items",
           function, shape_text(items.shape), shape_text(items.strides), items.offset, x.size());
  }
  return positions;
}

/// The axes, the one with the longest stride first. Refuses them if they interleave.
std::vector<int> nested_axes(const Shape& shape, const Layout& positions) {
  std::vector<int> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::stable_sort(axes, std::greater{}, [&](int axis) { return std::abs(positions.strides[axis]); });
  std::int64_t spanned = 0;
  for (std::size_t at = axes.size(); at-- > 0;) {
    const int axis = axes[at];
    const std::int64_t stride = std::abs(positions.strides[axis]);
    if (shape[axis] > 1 && stride <= spanned) {
      refuse("assign_strided: in the shape {} with the strides {}, items may repeat", shape_text(shape),
             shape_text(positions.strides));
    }
    spanned += stride * (shape[axis] - 1);
  }
  return axes;
}

}  // namespace

Array as_strided(const Array& x, const Strided& items) {
  const Layout positions = checked_positions("as_strided", x, items);
  if (count_items(items.shape) == 0) return zeros(x.context(), items.shape, x.dtype());
  return view(reshape(x, {-1}), items.shape, [&](const Layout& line) {
    Layout layout{line.offset + positions.offset * line.strides[0], positions.strides, line.taps};
    for (std::int64_t& stride : layout.strides) stride *= line.strides[0];
    return layout;
  });
}

void assign_strided(Array& x, const Strided& items, const Operand& value) {
  const Layout positions = checked_positions("assign_strided", x, items);
  const Array given = without_spare_axes(items_to_assign(x, value), items.shape.size());
  const Array spread = broadcast_to("assignment", given, items.shape);
  if (spread.size() == 0) return;
  // The target is written in the order in which it lies.
  const std::vector<int> axes = nested_axes(items.shape, positions);
  Shape shape;
  Layout ordered{positions.offset};
  for (const int axis : axes) {
    shape.push_back(items.shape[axis]);
    ordered.strides.push_back(positions.strides[axis]);
  }
  const auto select = [&](const Layout& dense) {
    return Layout{dense.offset + ordered.offset, ordered.strides};
  };
  write_items(x, select, std::ranges::is_sorted(axes) ? given : transpose(spread, axes), shape);
}

}  // namespace tilecl
