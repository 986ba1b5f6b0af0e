#include "host/ops/reduce/exact.hpp"

#include <tilecl/elementwise.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/reduction.hpp"
#include "host/ops/elementwise/bits.hpp"
#include "host/ops/elementwise/wide_integers.hpp"
#include "host/ops/reduce/reducers.hpp"

namespace tilecl::detail {
namespace {

/// For float32 or float64.
Array rounded_total(std::string_view name, const Array& x, const ReduceOptions& options,
                    bool to_odd = false) {
  std::vector<bool> reduced(x.ndim());
  for (const std::size_t axis : normal_axes(name, options.axis, x.ndim())) reduced[axis] = true;
  return fold(x, reduced, make_reducer("exact_sum", x.dtype(), {.to_odd = to_odd}), options.keepdims);
}

}  // namespace

Array exact_sum(const Array& x, const ReduceOptions& options) {
  if (!is_inexact(x.dtype())) return sum(x, {options.axis, options.keepdims});
  if (kind_of(x.dtype()) == Kind::complex)
    return complex_from(exact_sum(real(x), options), exact_sum(imag(x), options));
  return rounded_to_half(rounded_total("sum", widened_halves(x), options, is_half(x.dtype())), x.dtype());
}

Array exact_mean(const Array& x, const ReduceOptions& options) {
  // That sums the integers themselves.
  if (rounds_as_float(x)) return mean(x, {options.axis, options.keepdims});
  if (kind_of(x.dtype()) == Kind::complex)
    return complex_from(exact_mean(real(x), options), exact_mean(imag(x), options));
  const Array totals = rounded_total("mean", as_floats(x), options);
  const std::int64_t count = totals.size() > 0 ? x.size() / totals.size() : 0;
  return rounded_to_half(totals / count, x.dtype());
}

}  // namespace tilecl::detail
