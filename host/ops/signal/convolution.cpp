#include "host/ops/signal/convolution.hpp"

#include <algorithm>
#include <tilecl/elementwise.hpp>
#include <tilecl/fourier.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/shape/axes.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// Each new length costs a plan, so these lie up to a quarter apart.
std::int64_t fast_length(std::int64_t least) {
  std::int64_t best = INT64_MAX;
  for (const std::int64_t odd : {1, 3, 5, 7})
    best = std::min(best, odd * power_above(std::max<std::int64_t>(divide_up(least, odd), 2)));
  return best;
}

/// The axes that both have several items along. Along the others they broadcast.
std::vector<int> convolved_axes(const Array& a, const Array& b, const Axes& given) {
  const std::vector<std::size_t> chosen = normal_axes("fftconvolve", given, a.ndim());
  std::vector<int> axes;
  for (int axis = 0; axis < a.ndim(); ++axis) {
    if (a.shape()[axis] == 1 || b.shape()[axis] == 1) continue;
    if (std::ranges::count(chosen, axis) > 0) {
      axes.push_back(axis);
    } else if (a.shape()[axis] != b.shape()[axis]) {
      refuse("fftconvolve: the shapes {} and {} differ along axis {}, which is not convolved",
             shape_text(a.shape()), shape_text(b.shape()), axis);
    }
  }
  return axes;
}

}  // namespace

Array convolved_lines(const Array& lines, const Array& taps, std::string_view mode) {
  const std::int64_t count = taps.size();
  if (lines.ndim() == 1 && lines.size() < count) return convolved_lines(taps, lines, mode);
  std::vector<PadWidth> widths(lines.ndim());
  if (mode != "valid")
    widths.back() = mode == "full" ? PadWidth{count - 1, count - 1} : PadWidth{count / 2, (count - 1) / 2};
  const Array products = widened_halves(sliding_window_view(pad(lines, widths), {count}, -1)) *
                         widened_halves(flipped(taps, {0})).eval();
  return rounded_to_half(cast(sum(products, {.axis = -1}), products.dtype()),
                         promote(lines.dtype(), taps.dtype()));
}

Array convolved_by_fft(const Array& a, const Array& b, std::string_view mode, const Axes& axes) {
  Fft2Options options{{}, convolved_axes(a, b, axes)};
  Shape full = a.shape();
  std::ranges::transform(full, b.shape(), full.begin(),
                         [](std::int64_t one, std::int64_t other) { return std::max(one, other); });
  Shape kept = full;
  int larger = 0;
  for (const int axis : options.axes) {
    const std::int64_t excess = a.shape()[axis] - b.shape()[axis];
    if (mode == "valid" && excess * larger < 0)
      refuse("fftconvolve: for 'valid', one of the shapes {} and {} has to hold the other",
             shape_text(a.shape()), shape_text(b.shape()));
    if (excess != 0) larger = excess > 0 ? 1 : -1;
    full[axis] = a.shape()[axis] + b.shape()[axis] - 1;
    kept[axis] = mode == "valid" ? std::abs(excess) + 1 : full[axis];
    options.s.push_back(fast_length(full[axis]));
  }
  if (mode == "same") kept = a.shape();
  const bool is_complex = kind_of(promote(a.dtype(), b.dtype())) == Kind::complex;
  const Array whole = options.axes.empty() ? widened_halves(a) * widened_halves(b)
                      : is_complex         ? ifft2(fft2(a, options) * fft2(b, options), options)
                                           : irfft2(rfft2(a, options) * rfft2(b, options), options);
  std::vector<Index> middle;
  for (std::size_t axis = 0; axis < kept.size(); ++axis)
    middle.emplace_back(Slice{(full[axis] - kept[axis]) / 2, (full[axis] + kept[axis]) / 2});
  return whole[middle];
}

}  // namespace tilecl::detail
