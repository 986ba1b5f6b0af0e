#include <algorithm>
#include <tilecl/elementwise.hpp>
#include <tilecl/scan.hpp>

#include "host/graph/inference.hpp"
#include "host/ops/index/indexing.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// The differences of that order, as one lazy expression.
Array differences(Array x, std::size_t axis, std::int64_t order) {
  for (std::int64_t step = 0; step < order; ++step) {
    const Array later = x[along(axis, Slice{1})];
    const Array earlier = x[along(axis, Slice{0, -1})];
    x = x.dtype() == DType::boolean ? later != earlier : later - earlier;
  }
  return x;
}

}  // namespace

Array diff(const Array& x, const DiffOptions& options) {
  const std::int64_t n = options.n;
  if (n < 0) refuse("diff: n must not be negative, but is {}", n);
  // As in NumPy, this comes before the checks of the shape and the axis.
  if (n == 0) return x;
  if (x.ndim() == 0) refuse("diff takes an array with at least one axis, not a scalar");
  const std::size_t axis = normal_axis("diff", options.axis, x.shape().size());
  if (n >= x.shape()[axis]) return x[along(axis, Slice{0, 0})];

  // Each order doubles the expression, so higher ones are stored in rounds that share one kernel.
  constexpr std::int64_t most_fused = 4;
  if (n <= most_fused) return differences(x, axis, n);
  Shape shape = x.shape();
  shape[axis] -= n;
  return inferred(engine_of(x), shape, x.dtype(), [&] {
    Array result = x;
    for (std::int64_t left = n; left > 0; left -= most_fused)
      result = differences(result, axis, std::min(left, most_fused)).eval();
    return result;
  });
}

}  // namespace tilecl
