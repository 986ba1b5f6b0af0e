#include <algorithm>
#include <cmath>
#include <numeric>
#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/ops/ndimage/arguments.hpp"
#include "host/ops/shape/axes.hpp"
#include "host/ops/shape/constants.hpp"

namespace tilecl::detail {
namespace {

/// Floats are filtered in their own precision, halves as float32, and integers in the widest.
DType working_type(const Array& x, DType output) {
  const DType dtype = is_inexact(x.dtype()) ? widened_half(x.dtype()) : DType::float64;
  return engine_of(x)->precision().by_default(is_inexact(output) ? promote(dtype, output) : dtype);
}

Array typed_windows(const Call& call, const Array& x, const Neighbourhood& window, DType dtype) {
  // Only a constant has to be in the working type, and integers take less room.
  const bool casts_first = window.border.mode == PadMode::constant && as<bool>(window.border.value);
  return cast(window.windows_of(window.padded(call.name(), casts_first ? cast(x, dtype) : x)), dtype);
}

/// With `skips_zeros`, NaN under a weight of 0 does not count.
Array correlated(const Call& call, const Array& x, const Array& weights, const Neighbourhood& window,
                 DType output, bool skips_zeros = false) {
  const DType dtype = working_type(x, output);
  const Array factors =
      window.squeezed(cast(weights, kind_of(weights.dtype()) == Kind::complex ? dtype : real_part(dtype)));
  const Array terms = typed_windows(call, x, window, dtype) * factors;
  return as_output(sum(skips_zeros ? where(factors == 0, 0, terms) : terms, {window.window_axes()}), output);
}

DType output_for_weights(const Call& call, const Array& x, const Array& weights) {
  const bool is_complex = kind_of(weights.dtype()) == Kind::complex;
  const DType output = output_type(call, is_complex ? promote(x.dtype(), DType::complex64) : x.dtype());
  if (is_complex && kind_of(output) != Kind::complex)
    refuse("{}: complex weights need a complex 'output'", call.name());
  return output;
}

Array conjugated(const Array& x) { return kind_of(x.dtype()) == Kind::complex ? conj(x) : x; }

Array filtered_by_weights(const Call& call, bool convolves) {
  const Array x = call.array("input");
  const Array weights = call.array("weights");
  const Neighbourhood window = neighbourhood_from(call, x, weights.shape(), border_from(call, call["mode"]));
  const bool skips_zeros = is_inexact(x.dtype()) && !item_if_known<bool>(all(weights)).value_or(true);
  return correlated(
      call, x,
      convolves ? flipped(weights, normal_axes(call.name(), {}, weights.ndim())) : conjugated(weights),
      convolves ? window.mirrored() : window, output_for_weights(call, x, weights), skips_zeros);
}

Neighbourhood along_one_axis(const Array& x, std::size_t axis, std::int64_t extent, std::int64_t origin,
                             const PadOptions& border) {
  Neighbourhood window{Shape(x.ndim(), 1), Shape(x.ndim()), border};
  window.extents[axis] = extent;
  window.origin[axis] = origin;
  return window;
}

Value call_correlate1d(const Call& call) {
  const Array x = call.array("input");
  const Array weights = call.array("weights");
  if (weights.ndim() != 1) refuse_value(call.label("weights"), "a line", call["weights"]);
  const std::size_t axis = normal_axis(call.name(), call.integer("axis"), x.ndim());
  return correlated(
      call, x, conjugated(weights),
      along_one_axis(x, axis, weights.size(), call.integer("origin"), border_from(call, call["mode"])),
      output_for_weights(call, x, weights));
}

/// One pass of a separable filter, whose result is stored in the output's type, as in SciPy.
Array pass_along(const Call& call, const Array& x, std::size_t axis, const std::vector<double>& weights,
                 const Value& mode, DType output) {
  return correlated(call, x, uploaded(call.context(), weights, real_part(working_type(x, output))),
                    along_one_axis(x, axis, std::ssize(weights), 0, border_from(call, mode)), output);
}

/// The weights with which a correlation gives that derivative of the smoothed items.
std::vector<double> gaussian_weights(double sigma, std::int64_t order, std::int64_t radius) {
  std::vector<double> bell;
  for (std::int64_t at = -radius; at <= radius; ++at)
    bell.push_back(std::exp(-0.5 / (sigma * sigma) * static_cast<double>(at * at)));
  const double total = std::accumulate(bell.begin(), bell.end(), 0.0);
  for (std::int64_t at = -radius; at <= radius; ++at) {
    // Each derivative is the bell times a polynomial, and those follow Hermite's recurrence.
    double earlier = 0;
    double factor = 1;
    for (std::int64_t done = 0; done < order; ++done)
      earlier = std::exchange(
          factor, (static_cast<double>(at) * factor - static_cast<double>(done) * earlier) / (sigma * sigma));
    bell[at + radius] = bell[at + radius] / total * factor;
  }
  return bell;
}

Value call_gaussian_filter(const Call& call) {
  constexpr double least_sigma = 1e-15;
  constexpr std::int64_t most_radius = 1 << 24;
  constexpr std::int64_t most_order = 64;
  Array x = call.array("input");
  const DType output = output_type(call, x.dtype());
  const std::vector<std::size_t> axes = normal_axes(call.name(), call.axes("axes"), x.ndim());
  for (std::size_t at = 0; at < axes.size(); ++at) {
    const auto own = [&](std::string_view name) { return for_each_axis(call, name, axes.size())[at]; };
    const double sigma = to_real(own("sigma"), call.label("sigma"));
    const std::int64_t order = to_integer(own("order"), call.label("order"));
    const double radius = own("radius").is_none()
                              ? std::floor(call.real("truncate") * sigma + 0.5)
                              : static_cast<double>(to_integer(own("radius"), call.label("radius")));
    if (!(sigma >= 0 && radius >= 0 && radius <= most_radius) || order < 0 || order > most_order)
      refuse("{}: the sigma {}, the radius {} or the order {} is negative or too large", call.name(), sigma,
             radius, order);
    border_from(call, own("mode"));
    if (sigma > least_sigma)
      x = pass_along(call, x, axes[at], gaussian_weights(sigma, order, static_cast<std::int64_t>(radius)),
                     own("mode"), output);
  }
  return as_output(x, output);
}

Value call_uniform_filter(const Call& call) {
  Array x = call.array("input");
  const DType output = output_type(call, x.dtype());
  const std::vector<std::size_t> axes = normal_axes(call.name(), call.axes("axes"), x.ndim());
  for (std::size_t at = 0; at < axes.size(); ++at) {
    const auto own = [&](std::string_view name) { return for_each_axis(call, name, axes.size())[at]; };
    const std::int64_t size = to_integer(own("size"), call.label("size"));
    const Neighbourhood window = along_one_axis(
        x, axes[at], size, to_integer(own("origin"), call.label("origin")), border_from(call, own("mode")));
    if (size != 1)
      x = as_output(
          sum(typed_windows(call, x, window, working_type(x, output)), {window.window_axes()}) / size,
          output);
  }
  return as_output(x, output);
}

Value call_sobel(const Call& call) {
  Array x = call.array("input");
  const DType output = output_type(call, x.dtype());
  const std::size_t across = normal_axis(call.name(), call.integer("axis"), x.ndim());
  const std::vector<Value> modes = for_each_axis(call, "mode", x.ndim());
  x = pass_along(call, x, across, {-1, 0, 1}, modes[across], output);
  for (std::size_t axis = 0; axis < modes.size(); ++axis) {
    if (axis != across) x = pass_along(call, x, axis, {1, 2, 1}, modes[axis], output);
  }
  return x;
}

}  // namespace

void add_linear_filters(const Rows& rows) {
  const std::string border = "output=None, mode='reflect', cval=0.0";
  rows.add("ndimage.correlate(input, weights, " + border + ", origin=0, *, axes=None)",
           "The weighted sum of each item's window.",
           [](const Call& call) { return filtered_by_weights(call, false); });
  rows.add("ndimage.convolve(input, weights, " + border + ", origin=0, *, axes=None)",
           "As correlate, with the weights mirrored.",
           [](const Call& call) { return filtered_by_weights(call, true); });
  rows.add("ndimage.correlate1d(input, weights, axis=-1, " + border + ", origin=0)",
           "As correlate, along one axis.", call_correlate1d);
  rows.add("ndimage.gaussian_filter(input, sigma, order=0, " + border +
               ", truncate=4.0, *, radius=None, axes=None)",
           "A Gaussian blur, or a derivative of one.", call_gaussian_filter);
  rows.add("ndimage.uniform_filter(input, size=3, " + border + ", origin=0, *, axes=None)",
           "The mean of each item's window.", call_uniform_filter);
  rows.add("ndimage.sobel(input, axis=-1, " + border + ")",
           "A difference along one axis, smoothed along the others.", call_sobel);
}

}  // namespace tilecl::detail
