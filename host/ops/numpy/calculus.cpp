#include <numbers>
#include <tilecl/order.hpp>
#include <tilecl/scan.hpp>

#include "host/graph/views.hpp"
#include "host/ops/elementwise/wide_integers.hpp"
#include "host/ops/index/bad_item.hpp"
#include "host/ops/numpy/families.hpp"
#include "host/ops/signal/convolution.hpp"

namespace tilecl::detail {
namespace {

Array line_argument(const Call& call, std::string_view name) {
  Array x = with_leading_axes(call.array(name), 1);
  if (x.ndim() != 1 || x.size() == 0)
    refuse_value(call.label(name), "a line of at least one item", call[name]);
  return x;
}

/// As floats that keep their differences. Without fp64, wide integers are measured from `origin` for that.
Array floats_from(const Array& x, const Array& origin) {
  return rounds_as_float(x) && origin.size() > 0
             ? float_difference(x, origin[std::vector<Index>(origin.ndim(), 0)])
             : as_floats(x);
}

Value call_diff(const Call& call) {
  const Array x = call.array("a");
  const std::size_t axis = normal_axis(call.name(), call.integer("axis"), x.ndim());
  Shape one_slice = x.shape();
  one_slice[axis] = 1;
  std::vector<Array> parts{x};
  for (const bool is_before : {true, false}) {
    const std::optional<Array> part = call.optional_array(is_before ? "prepend" : "append");
    if (part && call.integer("n") != 0)
      parts.insert(is_before ? parts.begin() : parts.end(),
                   part->ndim() == 0 ? broadcast_to(call.name(), *part, one_slice) : *part);
  }
  return diff(concatenate(parts, static_cast<int>(axis)), {call.integer("n"), static_cast<int>(axis)});
}

/// The slope at `place` of the parabola through three points, whose first lies at 0 and whose gaps are given.
Array parabola_slope(const std::array<Array, 3>& values, const Array& first, const Array& second, int place) {
  const Array early = (values[1] - values[0]) / first;
  const Array late = (values[2] - values[1]) / second;
  const Array bend = (late - early) / (first + second);
  return place == 0 ? early - bend * first : place == 1 ? early + bend * first : late + bend * second;
}

/// `spacing` is one distance, or the coordinates.
Array gradient_along(const Array& x, std::size_t axis, const Array& spacing, std::int64_t edge_order) {
  check_not_complex("gradient's spacing", spacing.dtype());
  const std::int64_t extent = x.shape()[axis];
  if (extent <= edge_order)
    refuse("gradient: axis {} needs at least {} items, not {}", axis, edge_order + 1, extent);
  if (spacing.ndim() > 0 && spacing.shape() != Shape{extent})
    refuse("gradient: coordinates of shape {} do not match the {} items of axis {}",
           shape_text(spacing.shape()), extent, axis);
  const Array gaps = along_axis(cast(spacing.ndim() > 0 ? diff(floats_from(spacing, spacing))
                                                        : full(x.context(), {extent - 1}, spacing),
                                     real_part(x.dtype())),
                                axis, x.ndim());
  const auto part = [&](const Array& of, std::int64_t first, std::int64_t count) {
    return sliced(of, axis, {first, first + count});
  };
  const auto curved = [&](std::int64_t first, std::int64_t count, int place) {
    return parabola_slope({part(x, first, count), part(x, first + 1, count), part(x, first + 2, count)},
                          part(gaps, first, count), part(gaps, first + 1, count), place);
  };
  const auto straight = [&](std::int64_t first) {
    return (part(x, first + 1, 1) - part(x, first, 1)) / part(gaps, first, 1);
  };
  const Array inner = spacing.ndim() > 0
                          ? curved(0, extent - 2, 1)
                          : (part(x, 2, extent - 2) - part(x, 0, extent - 2)) / (2 * part(gaps, 0, 1));
  return concatenate({edge_order == 1 ? straight(0) : curved(0, 1, 0), inner,
                      edge_order == 1 ? straight(extent - 2) : curved(extent - 3, 1, 2)},
                     static_cast<int>(axis));
}

Value call_gradient(const Call& call) {
  const Array given = call.array("f");
  const Array x = floats_from(given, given);
  const std::vector<std::size_t> axes = normal_axes(call.name(), call.axes(), x.ndim());
  std::vector<Array> spacings = call.arrays("varargs");
  if (spacings.empty()) spacings.push_back(full(call.context(), {}, 1));
  if (spacings.size() == 1 && spacings[0].ndim() == 0) spacings.assign(axes.size(), Array(spacings[0]));
  if (spacings.size() != axes.size())
    refuse("gradient: {} spacings do not match {} axes", spacings.size(), axes.size());
  const std::int64_t edge_order = call.integer("edge_order");
  if (edge_order != 1 && edge_order != 2)
    refuse_value(call.label("edge_order"), "1 or 2", call["edge_order"]);
  std::vector<Array> slopes;
  for (std::size_t at = 0; at < axes.size(); ++at)
    slopes.push_back(rounded_to_half(gradient_along(x, axes[at], spacings[at], edge_order), given.dtype()));
  return slopes.size() == 1 ? slopes[0] : tuple_of(slopes);
}

Value call_trapezoid(const Call& call) {
  const Array y = call.array("y");
  const std::size_t axis = normal_axis(call.name(), call.integer("axis"), y.ndim());
  const std::optional<Array> x = call.optional_array("x");
  const Operand widths = !x               ? call.operand("dx")
                         : x->ndim() == 1 ? along_axis(diff(*x), axis, y.ndim())
                                          : diff(*x, {.axis = call.small_integer("axis")});
  const Array heights = widened_halves(y);
  const Array areas = widths * (sliced(heights, axis, {1}) + sliced(heights, axis, {0, -1})) / 2.0;
  return rounded_to_half(sum(areas, {.axis = static_cast<int>(axis)}),
                         widths.array() != nullptr ? promote(y.dtype(), widths.array()->dtype()) : y.dtype());
}

/// The points rise, and there are at least two.
Array interpolated(const Array& x, const Array& points, const Array& values) {
  const Array before = clip(searchsorted(points, x, Side::right) - 1, 0, points.size() - 2).eval();
  const Array start = points[before];
  const Array low = values[before];
  const Array slopes = where(values[Slice{1}] == values[Slice{0, -1}], 0, diff(values) / diff(points));
  const Array slope = slopes[before];
  // From an infinite value, only the other end gives a result.
  const Array from_end = slope * (x - points[before + 1]) + values[before + 1];
  const Array between = where(isinf(low), from_end, slope * (x - start) + low);
  return where(x == points[-1], values[-1], where(x == start, low, between));
}

Value call_interp(const Call& call) {
  const Precision& precision = engine_of(call.context())->precision();
  const auto wide = [&](const Array& items) {
    return cast(items, precision.by_default(promote(items.dtype(), DType::float64)));
  };
  Array x = call.array("x");
  Array points = line_argument(call, "xp");
  const bool shifts = rounds_as_float(x) && rounds_as_float(points) && !call.has("period");
  x = wide(shifts ? floats_from(x, points) : x);
  points = wide(shifts ? floats_from(points, points) : points);
  Array values = wide(line_argument(call, "fp"));
  for (const Array* items : {&x, &points}) check_not_complex(call.name(), items->dtype());
  if (points.size() != values.size())
    refuse("interp: {} points do not match {} values", points.size(), values.size());
  if (call.has("period")) {
    const double period = std::abs(call.real("period"));
    if (period == 0) refuse("interp: the period is 0");
    std::tie(points, values) = sort_by_key(points % period, values);
    return interpolated(x % period,
                        concatenate({points[Slice{-1}] - period, points, points[Slice{0, 1}] + period}),
                        pad(values, {{1, 1}}, {PadMode::wrap}));
  }
  if (const auto bad = first_holding(points[Slice{1}] < points[Slice{0, -1}]))
    refuse("interp: xp has to rise, but falls after position {}; sort it and fp first", *bad);
  const Array within = points.size() > 1 ? interpolated(x, points, values) : values[0];
  return where(x < points[0], call.has("left") ? call.operand("left") : values[0],
               where(x > points[-1], call.has("right") ? call.operand("right") : values[-1], within));
}

Value call_correlate(const Call& call) {
  const Array a = line_argument(call, "a");
  const Array v = line_argument(call, "v");
  const std::string_view mode = call.choice("mode", {"full", "same", "valid"});
  // NumPy swaps a shorter first line with the second, and reverses the result, which moves the centre.
  if (a.size() < v.size()) return flipped(convolved_lines(conj(v), flipped(a, {0}), mode), {0});
  return convolved_lines(a, flipped(conj(v), {0}), mode);
}

void add_window(const Rows& rows, const char* name, double level) {
  rows.add(fmt::format("np.{}(M)", name),
           fmt::format("The window {:.2} - {:.2} * cos(2 * pi * i / (M - 1)).", level, 1 - level),
           [=](const Call& call) {
             const std::int64_t count = std::max<std::int64_t>(call.integer("M"), 0);
             if (count < 2) return ones(call.context(), {count});
             return level +
                    (1 - level) * cos(std::numbers::pi *
                                      as_floats(2 * arange(call.context(), count) + 1 - count) / (count - 1));
           });
}

}  // namespace

void add_calculus(const Rows& rows) {
  rows.add("np.diff(a, n=1, axis=-1, prepend=None, append=None)",
           "Each item less the one before it, n times over.", call_diff);
  rows.add("np.gradient(f, *varargs, axis=None, edge_order=1)",
           "Central differences along each axis, for a spacing or coordinates.", call_gradient);
  rows.add("np.trapezoid(y, x=None, dx=1.0, axis=-1)", "The integral by the trapezoidal rule.",
           call_trapezoid);
  rows.add("np.interp(x, xp, fp, left=None, right=None, period=None)",
           "Interpolates linearly between rising points.", call_interp);
  rows.add("np.convolve(a, v, mode='full')",
           "The convolution of two lines; mode is 'full', 'same' or 'valid'.", [](const Call& call) {
             return convolved_lines(line_argument(call, "a"), line_argument(call, "v"),
                                    call.choice("mode", {"full", "same", "valid"}));
           });
  rows.add("np.correlate(a, v, mode='valid')", "The cross-correlation of two lines.", call_correlate);
  add_window(rows, "hanning", 0.5);
  add_window(rows, "hamming", 0.54);
}

}  // namespace tilecl::detail
