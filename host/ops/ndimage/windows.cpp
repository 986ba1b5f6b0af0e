#include "host/ops/ndimage/windows.hpp"

#include <numeric>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>

#include "host/core/shape.hpp"
#include "host/ops/shape/axes.hpp"

namespace tilecl::detail {
namespace {

Shape without_ones(Shape extents) {
  std::erase(extents, 1);
  return extents;
}

}  // namespace

Neighbourhood Neighbourhood::mirrored() const {
  Neighbourhood other = *this;
  for (std::size_t axis = 0; axis < extents.size(); ++axis)
    other.origin[axis] = extents[axis] % 2 - 1 - origin[axis];
  return other;
}

Array Neighbourhood::padded(std::string_view function, const Array& x) const {
  if (extents.size() != x.shape().size() || origin.size() != extents.size())
    refuse("{}: the window {} and its origin {} need an entry for each axis of the shape {}", function,
           shape_text(extents), shape_text(origin), shape_text(x.shape()));
  check_shape(function, extents);
  std::vector<PadWidth> widths;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] == 0) refuse("{}: the window {} is empty", function, shape_text(extents));
    if (origin[axis] < -(extents[axis] / 2) || origin[axis] > (extents[axis] - 1) / 2)
      refuse("{}: the origin lies outside the window {} along axis {}", function, shape_text(extents), axis);
    widths.push_back({extents[axis] / 2 + origin[axis], (extents[axis] - 1) / 2 - origin[axis]});
  }
  // An empty array has no items to mirror, and no result needs them.
  return pad(x, widths, x.size() > 0 ? border : PadOptions{});
}

Array Neighbourhood::windows_of(const Array& padded) const {
  Shape shape = padded.shape();
  std::vector<int> axes;
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] > 1) axes.push_back(static_cast<int>(axis));
    shape[axis] -= extents[axis] - 1;
  }
  if (count_items(shape) > 0) return sliding_window_view(padded, without_ones(extents), axes);
  for (const int axis : axes) shape.push_back(extents[axis]);
  return zeros(padded.context(), shape, padded.dtype());
}

Axes Neighbourhood::window_axes() const {
  std::vector<int> axes(without_ones(extents).size());
  std::iota(axes.begin(), axes.end(), static_cast<int>(extents.size()));
  return axes;
}

Array Neighbourhood::squeezed(const Array& weights) const {
  return reshape(weights, without_ones(extents)).eval();
}

Array binary_structure(const Context& context, std::int64_t ndim, std::int64_t connectivity) {
  if (ndim < 0 || ndim > std::int64_t{max_rank}) refuse("a structure cannot have {} axes", ndim);
  Array steps = full(context, {}, 0);
  for (std::int64_t axis = 0; axis < ndim; ++axis)
    steps = steps + along_axis(arange(context, 3) != 1, axis, ndim);
  return steps <= std::max<std::int64_t>(connectivity, 1);
}

}  // namespace tilecl::detail
