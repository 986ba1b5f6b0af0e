#include "host/ops/shape/axes.hpp"

#include <algorithm>
#include <numeric>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/views.hpp"
#include "host/ops/index/indexing.hpp"

namespace tilecl::detail {

Array flattened(const Array& x) { return reshape(x, {x.size()}); }

Array moved_axis(const Array& x, std::size_t from, std::size_t to) {
  if (from == to) return x;
  std::vector<int> order(x.ndim());
  std::iota(order.begin(), order.end(), 0);
  std::erase(order, from);
  order.insert(order.begin() + static_cast<std::ptrdiff_t>(to), static_cast<int>(from));
  return transpose(x, order);
}

Array with_axes_last(const Array& x, const std::vector<std::size_t>& axes) {
  std::vector<int> order;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (std::ranges::count(axes, axis) == 0) order.push_back(axis);
  }
  order.insert(order.end(), axes.begin(), axes.end());
  return transpose(x, order);
}

Array flipped(const Array& x, const std::vector<std::size_t>& axes) {
  std::vector<Index> index(x.ndim(), Slice{});
  for (const std::size_t axis : axes) index[axis] = Slice{.step = -1};
  return x[index];
}

Array sliced(const Array& x, std::size_t axis, const Slice& slice) { return x[along(axis, slice)]; }

Array with_leading_axes(const Array& x, std::size_t count) {
  return count > x.shape().size() ? x[std::vector<Index>(count - x.shape().size(), NewAxis{})] : x;
}

Array along_axis(const Array& line, std::size_t axis, std::size_t count) {
  std::vector<Index> index(count, NewAxis{});
  index[axis] = Slice{};
  return line[index];
}

Array diagonal_of(const Array& x, std::int64_t offset) {
  const Array part = offset >= 0 ? x[{Ellipsis{}, Slice{offset}}]
                                 : x[{Ellipsis{}, Slice{-std::max(offset, -INT64_MAX)}, Slice{}}];
  Shape shape(part.shape().begin(), part.shape().end() - 1);
  shape.back() = std::min(shape.back(), part.shape().back());
  return view(part, shape, [](Layout layout) {
    layout.strides.end()[-2] += layout.strides.back();
    layout.strides.pop_back();
    return layout;
  });
}

Array diagonal_numbers(const Context& context, std::int64_t rows, std::int64_t columns) {
  check_shape("a matrix", {rows, columns});
  return addresses(engine_of(context), {rows, columns}, {0, {-1, 1}});
}

}  // namespace tilecl::detail
