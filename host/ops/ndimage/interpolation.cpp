#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/ops/index/gather.hpp"
#include "host/ops/ndimage/arguments.hpp"
#include "host/ops/shape/axes.hpp"

namespace tilecl::detail {
namespace {

/// Brings coordinates into the range from 0 to `last`. Here SciPy's 'wrap' takes the two ends for one point.
Array folded_coordinates(const Array& coordinates, std::string_view mode, std::int64_t last) {
  if (last == 0 || mode == "constant" || mode == "nearest") return clip(coordinates, 0, last);
  const Array is_inside = (coordinates >= 0) & (coordinates <= last);
  if (mode == "wrap")
    return where(is_inside, coordinates,
                 where(coordinates < 0, last - -coordinates % last, coordinates % last));
  // The mirrors stand on the end points, or for 'reflect' half a step beyond them.
  const double margin = mode == "mirror" ? 0 : 0.5;
  const double width = static_cast<double>(last) + 2 * margin;
  return where(is_inside, coordinates,
               clip(width - abs((coordinates + margin) % (2 * width) - width) - margin, 0, last));
}

/// Interpolates along the axes from `axis` on, around the items at those addresses. The coordinates lie
/// within the array.
Array interpolated_from(const Array& x, const std::vector<Array>& coordinates, std::size_t axis,
                        const Array& addresses, bool is_linear) {
  if (axis == coordinates.size()) return gathered(whole_storage(x), addresses);
  const auto at = [&](const Array& index) {
    return interpolated_from(
        x, coordinates, axis + 1,
        addresses + minimum(index, x.shape()[axis] - 1) * dense_layout(x.shape()).strides[axis], is_linear);
  };
  if (!is_linear) return at(cast(coordinates[axis] + 0.5, DType::int64));
  const Array below = cast(coordinates[axis], DType::int64);
  const Array low = as_floats(at(below));
  const Array share = cast(coordinates[axis] - floor(coordinates[axis]),
                           promote(real_part(low.dtype()), coordinates[axis].dtype()));
  return (low * (1 - share) + as_floats(at(below + 1)) * share).eval();
}

Array rounded_output(const Array& x, DType output) {
  if (is_inexact(output) || kind_of(x.dtype()) != Kind::real) return cast(x, output);
  return cast(trunc(output == DType::boolean ? x : x + copysign(0.5, x)), output);
}

/// The coordinates broadcast to the result's shape.
Array sampled(const Call& call, const Array& x, std::vector<Array> coordinates, const Shape& shape) {
  const std::int64_t order = call.integer("order");
  if (order != 0 && order != 1)
    refuse(
        "{}: the 'order' {} is not supported; give order=1 for linear interpolation, or 0 for the nearest "
        "item",
        call.name(), order);
  const std::string_view mode = call.choice("mode", {"constant", "reflect", "nearest", "mirror", "wrap"});
  if (x.size() == 0 && count_items(shape) > 0)
    refuse_value(call.label("input"), "an array with items", call["input"]);
  const DType output = output_type(call, x.dtype());
  if (kind_of(x.dtype()) == Kind::complex && kind_of(output) != Kind::complex)
    refuse("{}: a complex input needs a complex 'output'", call.name());
  return inferred(engine_of(x), shape, output, [&] {
    Array is_inside = full(call.context(), {}, true);
    for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
      const std::int64_t last = x.shape()[axis] - 1;
      is_inside = is_inside & (coordinates[axis] >= 0) & (coordinates[axis] <= last);
      coordinates[axis] = folded_coordinates(coordinates[axis], mode, last).eval();
    }
    const Array items = rounded_output(
        interpolated_from(x, coordinates, 0, zeros(call.context(), shape, DType::int64), order == 1), output);
    return mode == "constant" ? where(is_inside, items, rounded_output(as_floats(call.array("cval")), output))
                              : items;
  });
}

Value call_map_coordinates(const Call& call) {
  const Array x = call.array("input");
  const Array given = as_floats(call.array("coordinates"));
  check_not_complex(call.name(), given.dtype());
  if (given.ndim() < 2 || given.shape()[0] != x.ndim())
    refuse_value(call.label("coordinates"), fmt::format("an array of them for each of {} axes", x.ndim()),
                 call["coordinates"]);
  std::vector<Array> coordinates;
  for (int axis = 0; axis < x.ndim(); ++axis) coordinates.push_back(given[axis]);
  return sampled(call, x, coordinates, {given.shape().begin() + 1, given.shape().end()});
}

Value call_zoom(const Call& call) {
  const Array x = call.array("input");
  Shape shape;
  std::vector<Array> coordinates;
  for (const Value& factor : for_each_axis(call, "zoom", x.ndim())) {
    const std::size_t axis = shape.size();
    const auto old = static_cast<double>(x.shape()[axis]);
    const double extent = std::nearbyint(old * to_real(factor, call.label("zoom")));
    shape.push_back(to_integer(extent, call.label("zoom")));
    check_shape(call.name(), shape);
    const Array steps = as_floats(arange(call.context(), shape.back()));
    // On a grid, the outer edges of the end items stay where they are. Otherwise their centres do.
    const Array line = call.truth("grid_mode")
                           ? (steps + 0.5) * (old / extent) - 0.5
                           : minimum(steps * (extent > 1 ? (old - 1) / (extent - 1) : 1), old - 1);
    coordinates.push_back(along_axis(line, axis, x.ndim()));
  }
  return sampled(call, x, coordinates, shape);
}

}  // namespace

void add_interpolation(const Rows& rows) {
  const std::string rest = "output=None, order=3, mode='constant', cval=0.0, prefilter=True";
  rows.add("ndimage.map_coordinates(input, coordinates, " + rest + ")",
           "The items at those coordinates. It needs order=0 or order=1.", call_map_coordinates);
  rows.add("ndimage.zoom(input, zoom, " + rest + ", *, grid_mode=False)",
           "The array resampled by those factors. It needs order=0 or order=1.", call_zoom);
}

}  // namespace tilecl::detail
