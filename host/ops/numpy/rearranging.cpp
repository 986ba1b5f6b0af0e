#include <algorithm>

#include "host/graph/views.hpp"
#include "host/ops/linalg/stacks.hpp"
#include "host/ops/numpy/families.hpp"

// Functions that give the same items in another arrangement, nearly always as a view.
namespace tilecl::detail {
namespace {

/// The axes that an argument lists, which unlike most has no meaning for None.
std::vector<std::size_t> listed_axes(const Call& call, std::string_view name, std::size_t count) {
  if (!call.has(name)) refuse_value(call.label(name), "an axis or a tuple of them", call[name]);
  return normal_axes(call.name(), call.axes(name), count);
}

Value call_moveaxis(const Call& call) {
  const Array x = call.array("a");
  const std::vector<std::size_t> from = listed_axes(call, "source", x.ndim());
  const std::vector<std::size_t> to = listed_axes(call, "destination", x.ndim());
  if (from.size() != to.size())
    refuse("moveaxis: {} sources do not match {} destinations", from.size(), to.size());
  std::vector<int> order(x.ndim(), -1);
  for (std::size_t at = 0; at < from.size(); ++at) order[to[at]] = static_cast<int>(from[at]);
  for (int axis = 0; axis < x.ndim(); ++axis) {
    if (std::ranges::count(from, axis) == 0) *std::ranges::find(order, -1) = axis;
  }
  return transpose(x, order);
}

Value call_swapaxes(const Call& call) {
  const Array x = call.array("a");
  const std::vector<std::size_t> all = normal_axes(call.name(), {}, x.ndim());
  std::vector<int> order(all.begin(), all.end());
  std::swap(order[normal_axis(call.name(), call.integer("axis1"), x.ndim())],
            order[normal_axis(call.name(), call.integer("axis2"), x.ndim())]);
  return transpose(x, order);
}

Value call_expand_dims(const Call& call) {
  const Array x = call.array("a");
  std::vector<Index> index(x.ndim() + call.integers("axis").size(), Slice{});
  for (const std::size_t axis : listed_axes(call, "axis", index.size())) index[axis] = NewAxis{};
  return x[index];
}

Value call_squeeze(const Call& call) {
  const Array x = call.array("a");
  std::vector<Index> index(x.ndim(), Slice{});
  for (const std::size_t axis : normal_axes(call.name(), call.axes(), x.ndim())) {
    if (x.shape()[axis] == 1) {
      index[axis] = 0;
    } else if (call.has("axis")) {
      refuse("squeeze: axis {} of the shape {} does not have one item", axis, shape_text(x.shape()));
    }
  }
  return x[index];
}

/// In C's order, or with "F" in Fortran's.
Array reshaped_in_order(const Call& call, Shape shape) {
  if (call.choice("order", {"C", "F"}) == "C") return reshape(call.array("a"), shape);
  std::ranges::reverse(shape);
  return transpose(reshape(transpose(call.array("a")), shape));
}

Shape common_shape(const Call& call, const std::vector<Shape>& shapes) {
  Shape common;
  for (const Shape& shape : shapes) {
    check_shape(call.name(), shape);
    common = broadcast_shapes(call.name(), common, shape);
  }
  return common;
}

Value call_broadcast_arrays(const Call& call) {
  std::vector<Array> arrays = call.arrays("args");
  std::vector<Shape> shapes(arrays.size());
  std::ranges::transform(arrays, shapes.begin(), &Array::shape);
  for (Array& x : arrays) x = broadcast_to(call.name(), x, common_shape(call, shapes));
  return tuple_of(arrays);
}

Value shape_value(const Shape& shape) { return Value::tuple_of({shape.begin(), shape.end()}); }

Value call_broadcast_shapes(const Call& call) {
  std::vector<Shape> shapes;
  for (const Value& shape : *call["args"].tuple()) shapes.push_back(to_integers(shape, call.label("args")));
  return shape_value(common_shape(call, shapes));
}

Value call_tile(const Call& call) {
  Shape counts = call.integers("reps");
  const Array x = with_leading_axes(call.array("A"), counts.size());
  counts.insert(counts.begin(), x.shape().size() - counts.size(), 1);
  std::vector<Index> index;
  Shape spread;
  for (std::size_t axis = 0; axis < counts.size(); ++axis) {
    index.insert(index.end(), {NewAxis{}, Slice{}});
    spread.insert(spread.end(), {counts[axis], x.shape()[axis]});
  }
  const Array copies = full(call.context(), spread, x[index]);
  std::ranges::transform(counts, x.shape(), counts.begin(), std::multiplies{});
  return reshape(copies, counts);
}

Array diagonal_between(const Call& call) {
  const Array x = call.array("a");
  return diagonal_of(
      with_axes_last(
          x, normal_axes(call.name(), {call.small_integer("axis1"), call.small_integer("axis2")}, x.ndim())),
      call.integer("offset"));
}

Value call_trace(const Call& call) {
  const std::optional<DType> dtype = call.dtype();
  const Array items = diagonal_between(call);
  return dtype ? astype(sum(astype(items, *dtype), {.axis = -1}), *dtype) : sum(items, {.axis = -1});
}

Value call_matrix_transpose(const Call& call) {
  if (call.array("x").ndim() < 2) refuse_value(call.label("x"), "a matrix or a stack of them", call["x"]);
  return matrix_transpose(call.array("x"));
}

void add_diagonals(const Rows& rows) {
  rows.add("np.diagonal(a, offset=0, axis1=0, axis2=1)",
           "The diagonals between two axes, along a new last one.", diagonal_between);
  rows.add("np.trace(a, offset=0, axis1=0, axis2=1, dtype=None, ~out=None)", "The sums of those diagonals.",
           call_trace);
  rows.repeat("np.diagonal", "np.linalg.diagonal(x, *, offset=0)", {{"axis1", -2}, {"axis2", -1}});
  rows.repeat("np.trace", "np.linalg.trace(x, *, offset=0, dtype=None)", {{"axis1", -2}, {"axis2", -1}});
}

}  // namespace

void add_rearranging(const Rows& rows) {
  rows.add("np.shape(a)", "a.shape.", [](const Call& call) { return shape_value(call.array("a").shape()); });
  rows.add("np.ndim(a)", "a.ndim.", [](const Call& call) { return call.array("a").ndim(); });
  rows.add("np.size(a, axis=None)", "a.size, or the count of items along those axes.", [](const Call& call) {
    const Array x = call.array("a");
    Shape extents;
    for (const std::size_t axis : normal_axes(call.name(), call.axes(), x.ndim()))
      extents.push_back(x.shape()[axis]);
    return count_items(extents);
  });
  rows.add("np.reshape(a, shape, order='C', *, copy=None)",
           "The same items in another shape; one extent may be -1.",
           [](const Call& call) { return reshaped_in_order(call, call.integers("shape")); });
  rows.add("np.ravel(a, order='C')", "The items as a line, in the order 'C' or 'F'.",
           [](const Call& call) { return reshaped_in_order(call, {call.array("a").size()}); });
  rows.repeat("np.ravel", "flatten(a, order='C')");
  rows.repeat("transpose", "np.transpose(a, axes=None)");
  rows.repeat("transpose", "np.permute_dims(a, axes=None)");
  rows.add("np.matrix_transpose(x)", "Swaps the last two axes.", call_matrix_transpose);
  rows.repeat("np.matrix_transpose", "np.linalg.matrix_transpose(x)");
  rows.add("np.moveaxis(a, source, destination)", "Moves axes, and keeps the order of the others.",
           call_moveaxis);
  rows.add("np.swapaxes(a, axis1, axis2)", "Swaps two axes.", call_swapaxes);
  rows.add("np.expand_dims(a, axis)", "Adds axes of one item.", call_expand_dims);
  rows.add("np.squeeze(a, axis=None)", "Drops axes of one item.", call_squeeze);
  rows.add("np.flip(m, axis=None)", "Reverses those axes, or all.", [](const Call& call) {
    const Array x = call.array("m");
    return flipped(x, normal_axes(call.name(), call.axes(), x.ndim()));
  });
  rows.repeat("np.flip", "np.flipud(m)", {{"axis", 0}});
  rows.repeat("np.flip", "np.fliplr(m)", {{"axis", 1}});
  rows.add(
      "np.broadcast_to(array, shape, ~subok=False)", "Repeats the array to fill a shape, with no copy.",
      [](const Call& call) { return full(call.context(), call.integers("shape"), call.array("array")); });
  rows.add("np.broadcast_arrays(*args, ~subok=False)", "The arrays in their common shape.",
           call_broadcast_arrays);
  rows.add("np.broadcast_shapes(*args)", "The shape to which those shapes broadcast.", call_broadcast_shapes);
  rows.add("np.tile(A, reps)", "The whole array so many times along each axis.", call_tile);
  rows.repeat("repeat", "np.repeat(a, repeats, axis=None)");
  rows.repeat("roll", "np.roll(a, shift, axis=None)");
  rows.repeat("pad",
              "np.pad(array, pad_width, mode='constant', *, constant_values=0, ~stat_length, ~end_values, "
              "~reflect_type='even')");
  rows.repeat("sliding_window_view",
              "np.lib.stride_tricks.sliding_window_view(x, window_shape, axis=None, *, ~subok=False, "
              "~writeable=False)");
  add_diagonals(rows);
}

}  // namespace tilecl::detail
