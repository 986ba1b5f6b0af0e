#include <algorithm>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/node.hpp"
#include "host/graph/views.hpp"

namespace tilecl {

using namespace detail;

namespace {

Shape with_inferred_extent(const Array& x, const Shape& asked) {
  Shape shape = asked;
  const auto unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) *unknown = 1;
  if (std::ranges::count(shape, -1) > 0)
    refuse("reshape: only one extent of {} may be -1", shape_text(asked));
  check_shape("reshape", shape);
  const std::int64_t known = count_items(shape);
  if (unknown != shape.end() && known > 0) *unknown = x.size() / known;
  if (count_items(shape) != x.size() || (unknown != shape.end() && known == 0)) {
    refuse("reshape: the {} items of shape {} do not make the shape {}", x.size(), shape_text(x.shape()),
           shape_text(asked));
  }
  return shape;
}

}  // namespace

Array reshape(const Array& x, const Shape& shape) {
  const Shape result = with_inferred_extent(x, shape);
  std::optional<Array> same = reshaped_view(x, result);
  return same ? std::move(*same) : *reshaped_view(x.eval(), result);
}

Array transpose(const Array& x, const Axes& axes) {
  std::vector<std::size_t> order = normal_axes("transpose", axes, x.shape().size());
  if (!axes.list()) std::ranges::reverse(order);
  if (order.size() != x.shape().size()) {
    refuse("transpose: an array of shape {} needs {} axes, not {}", shape_text(x.shape()), x.ndim(),
           order.size());
  }
  const auto permuted = [&](const Shape& items) {
    Shape result;
    for (const std::size_t axis : order) result.push_back(items[axis]);
    return result;
  };
  return view(x, permuted(x.shape()), [&](Layout layout) {
    layout.strides = permuted(layout.strides);
    return layout;
  });
}

Array sliding_window_view(const Array& x, const Shape& window, const Axes& axes) {
  constexpr std::string_view name = "sliding_window_view";
  const std::vector<std::size_t> slid = normal_axes(name, axes, x.shape().size(), false);
  if (slid.size() != window.size()) {
    refuse("{}: the window {} needs one extent for each of {} axes", name, shape_text(window), slid.size());
  }
  Shape shape = x.shape();
  for (std::size_t at = 0; at < slid.size(); ++at) {
    if (window[at] < 0 || window[at] > shape[slid[at]]) {
      refuse("{}: the window {} does not fit the shape {}", name, shape_text(window), shape_text(x.shape()));
    }
    shape[slid[at]] -= window[at] - 1;
    shape.push_back(window[at]);
  }
  check_shape(name, shape);
  return view(x, shape, [&](Layout layout) {
    for (const std::size_t axis : slid) layout.strides.push_back(layout.strides[axis]);
    return layout;
  });
}

}  // namespace tilecl
