#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/fourier.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/fourier/lines.hpp"
#include "host/ops/index/indexing.hpp"

namespace tilecl {
namespace {

using namespace detail;

/// Cut, or padded with zeros.
Array resized(const Array& x, std::size_t axis, std::int64_t extent) {
  if (extent <= x.shape()[axis]) return extent == x.shape()[axis] ? x : x[along(axis, Slice{0, extent})];
  std::vector<PadWidth> widths(x.ndim());
  widths[axis].after = extent - x.shape()[axis];
  return pad(x, widths);
}

/// With NumPy's default scaling. x is complex, except for a real signal.
Array transformed(std::string_view function, Transform transform, const Array& x, std::size_t axis,
                  std::int64_t n) {
  const bool is_real = transform == Transform::from_real || transform == Transform::to_real;
  if (n > 1 && (!is_real || (n % 2 == 0 && n >= 4))) return transform_lines(function, transform, x, axis, n);
  if (transform == Transform::from_real)
    return resized(
        transformed(function, Transform::forward, cast(x, promote(x.dtype(), DType::complex64)), axis, n),
        axis, n / 2 + 1);
  if (transform != Transform::to_real) return x;
  const Array mirrored = conj(x[along(axis, Slice{(n - 1) / 2, 0, -1})]);
  return real(
      transformed(function, Transform::inverse, concatenate({x, mirrored}, static_cast<int>(axis)), axis, n));
}

Array along_one(std::string_view function, Transform transform, const Array& x, const FftOptions& options) {
  const std::size_t axis = normal_axis(function, options.axis, x.ndim());
  const std::int64_t extent = x.shape()[axis];
  const std::int64_t n = options.n.value_or(transform == Transform::to_real ? 2 * (extent - 1) : extent);
  if (n < 1) refuse("{}: the signal's length has to be at least 1, not {}", function, n);
  if (transform == Transform::from_real && kind_of(x.dtype()) == Kind::complex)
    refuse("{} takes a real signal, not {}; use real(), or the transform without the r", function,
           name_of(x.dtype()));
  const DType precision = engine_of(x)->precision().by_default(
      is_inexact(x.dtype()) ? widened_half(real_part(x.dtype())) : DType::float64);
  const DType dtype = transform == Transform::from_real ? precision : promote(precision, DType::complex64);
  const Array given = cast(resized(x, axis, transform == Transform::to_real ? n / 2 + 1 : n), dtype);
  const Array result = transformed(function, transform, given, axis, n);
  if (options.norm == FftNorm::backward) return rounded_to_half(result, x.dtype());
  const double factor = std::pow(static_cast<double>(n), options.norm == FftNorm::ortho ? 0.5 : 1);
  const bool is_inverse = transform == Transform::inverse || transform == Transform::to_real;
  return rounded_to_half(is_inverse ? result * factor : result / factor, x.dtype());
}

/// `last` is the transform along the last of the axes.
Array along_several(std::string_view function, Transform last, Array x, const Fft2Options& options) {
  const std::size_t count = options.axes.size();
  if (count == 0 || (!options.s.empty() && options.s.size() != count))
    refuse("{}: there are {} axes, and the lengths {}; give one length for each axis", function, count,
           shape_text(options.s));

  const bool is_inverse = last == Transform::inverse || last == Transform::to_real;
  for (std::size_t turn = 0; turn < count; ++turn) {
    const std::size_t at = last == Transform::to_real ? turn : count - 1 - turn;
    FftOptions one{{}, options.axes[at], options.norm};
    if (!options.s.empty())
      one.n = options.s[at] == -1 ? x.shape()[normal_axis(function, one.axis, x.ndim())] : options.s[at];
    x = along_one(function,
                  at == count - 1 ? last
                  : is_inverse    ? Transform::inverse
                                  : Transform::forward,
                  x, one);
  }
  return x;
}

Array as_frequencies(std::string_view function, const Array& cycles, std::int64_t n, double spacing) {
  if (n < 1 || spacing == 0)
    refuse("{} needs at least 1 sample and a spacing other than 0, not {} and {}", function, n, spacing);
  return as_floats(cycles) * (1 / (static_cast<double>(n) * spacing));
}

}  // namespace

Array fft(const Array& x, const FftOptions& options) {
  return along_one("fft", Transform::forward, x, options);
}
Array ifft(const Array& x, const FftOptions& options) {
  return along_one("ifft", Transform::inverse, x, options);
}
Array rfft(const Array& x, const FftOptions& options) {
  return along_one("rfft", Transform::from_real, x, options);
}
Array irfft(const Array& x, const FftOptions& options) {
  return along_one("irfft", Transform::to_real, x, options);
}

Array fft2(const Array& x, const Fft2Options& options) {
  return along_several("fft2", Transform::forward, x, options);
}
Array ifft2(const Array& x, const Fft2Options& options) {
  return along_several("ifft2", Transform::inverse, x, options);
}
Array rfft2(const Array& x, const Fft2Options& options) {
  return along_several("rfft2", Transform::from_real, x, options);
}
Array irfft2(const Array& x, const Fft2Options& options) {
  return along_several("irfft2", Transform::to_real, x, options);
}

Array fftfreq(const Context& context, std::int64_t n, double spacing) {
  const Array at = arange(context, n);
  return as_frequencies("fftfreq", where(at < n - n / 2, at, at - n), n, spacing);
}

Array rfftfreq(const Context& context, std::int64_t n, double spacing) {
  return as_frequencies("rfftfreq", arange(context, n / 2 + 1), n, spacing);
}

}  // namespace tilecl
