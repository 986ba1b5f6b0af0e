#include "host/ops/linalg/low_rank.hpp"

#include <algorithm>
#include <cmath>
#include <tilecl/elementwise.hpp>
#include <tilecl/linalg.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/ops/linalg/condition.hpp"
#include "host/ops/linalg/stacks.hpp"

namespace tilecl::detail {
namespace {

/// What svd() may give for a singular value of 0, as a share of the largest.
double singular_noise(const Array& values) {
  return epsilon_of(values.dtype()) * (4 + std::sqrt(static_cast<double>(values.shape().back())));
}

/// NaN stays NaN.
Array inverses_above(const Array& values, const Operand& cutoff) {
  return cast(where(values <= cutoff * values[{Ellipsis{}, Slice{0, 1}}], 0, 1 / values), values.dtype());
}

}  // namespace

Array LeastSquares::residuals() const {
  const bool has_residuals =
      is_tall && item_if_known<std::int64_t>(rank).value_or(singular_values.size()) == singular_values.size();
  return has_residuals ? squared_errors : squared_errors[Slice{0, 0}];
}

LeastSquares least_squares(const Array& a, const Array& b, std::optional<double> cutoff) {
  if (a.ndim() != 2 || b.ndim() < 1 || b.ndim() > 2 || a.shape()[0] != b.shape()[0]) {
    refuse("lstsq takes a matrix, and a vector or a matrix with as many rows, not the shapes {} and {}",
           shape_text(a.shape()), shape_text(b.shape()));
  }
  const DType dtype = solving_type("lstsq", a, b);
  const std::int64_t rows = a.shape()[0];
  const std::int64_t unknowns = a.shape()[1];
  const Array given_sides = cast(b.ndim() == 1 ? b[{Slice{}, NewAxis{}}] : b, dtype);
  Array matrix = cast(a, dtype);
  Array sides = given_sides;
  // The R of both together poses the same problem, and needs no Q.
  if (rows > unknowns && sides.shape()[1] <= unknowns) {
    const Array triangle = qr_triangle(concatenate({matrix, sides}, 1))[Slice{0, unknowns}];
    matrix = sliced(triangle, 1, {0, unknowns});
    sides = sliced(triangle, 1, {unknowns});
  }
  const Svd factors = svd(matrix);
  // NumPy always solves in double precision, so its cutoff has that epsilon.
  const double usual = std::max(static_cast<double>(std::max(rows, unknowns)) * epsilon_of(DType::float64),
                                singular_noise(factors.s));
  const Array inverses = inverses_above(factors.s, cutoff.value_or(usual));
  const Array x = matmul(adjoint(factors.vh) * inverses, matmul(adjoint(factors.u), sides));
  const Array gaps = abs(matmul(cast(a, dtype), x) - given_sides);
  return {b.ndim() == 1 ? x[{Slice{}, 0}] : x, cast(count_nonzero(inverses), DType::int32), factors.s,
          sum(gaps * gaps, {.axis = 0}), rows > unknowns};
}

Array pseudo_inverse(const Array& a, const std::optional<Array>& cutoff) {
  check_matrices("pinv", a);
  const Svd factors = svd(a);
  const Array inverses = inverses_above(
      factors.s, cutoff ? Operand((*cutoff)[{Ellipsis{}, NewAxis{}}]) : singular_noise(factors.s));
  return matmul(adjoint(factors.vh) * inverses[{Ellipsis{}, NewAxis{}, Slice{}}], adjoint(factors.u));
}

}  // namespace tilecl::detail
