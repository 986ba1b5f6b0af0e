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
double singular_noise(const Array& a, DType dtype) {
  const auto [shorter, longer] = std::minmax(a.shape().back(), a.shape().end()[-2]);
  return epsilon_of(dtype) *
         (2 + std::sqrt(static_cast<double>(shorter)) + std::log2(static_cast<double>(longer + 1)));
}

/// NaN counts too, so that it shows in a result.
Array are_above(const Array& values, const Operand& cutoff) {
  return ~(values <= cutoff * values[{Ellipsis{}, Slice{0, 1}}]);
}

/// A square problem with the same solutions as a tall one.
std::pair<Array, Array> triangular_problem(const Array& matrix, const Array& sides) {
  const std::int64_t unknowns = matrix.shape()[1];
  if (sides.shape()[1] > unknowns) {
    const Qr factors = qr(matrix);
    return {factors.r, matmul(adjoint(factors.q), sides)};
  }
  // The R of both together needs no Q.
  const Array both = qr_triangle(concatenate({matrix, sides}, 1))[Slice{0, unknowns}];
  return {sliced(both, 1, {0, unknowns}), sliced(both, 1, {unknowns})};
}

bool has_independent_columns(const Array& values, double cutoff) {
  return values.size() > 0 && item_if_known<bool>(all(are_above(values, cutoff))).value_or(false);
}

}  // namespace

Array LeastSquares::residuals() const {
  const bool has_residuals =
      is_tall && item_if_known<std::int64_t>(rank).value_or(singular_values.size()) == singular_values.size();
  return has_residuals ? squared_errors : squared_errors[Slice{0, 0}];
}

LeastSquares least_squares(const Array& a, const Array& b, std::optional<double> cutoff) {
  if (a.ndim() != 2 || b.ndim() < 1 || b.ndim() > 2 || a.shape()[0] != b.shape()[0]) {
    refuse(ErrorCause::matrix,
           "lstsq takes a matrix, and a vector or a matrix with as many rows, not the shapes {} and {}",
           shape_text(a.shape()), shape_text(b.shape()));
  }
  const std::shared_ptr<Engine>& engine = engine_of(a);
  const DType result = solving_type("lstsq", a, b);
  // Like NumPy, it solves in double precision, where there is that.
  const DType dtype = engine->precision().has_fp64() ? promote(result, DType::float64) : result;
  const std::int64_t rows = a.shape()[0];
  const std::int64_t unknowns = a.shape()[1];
  const Array given_sides = cast(b.ndim() == 1 ? b[{Slice{}, NewAxis{}}] : b, dtype);
  const std::pair problem = rows < unknowns ? std::pair(cast(a, dtype), given_sides)
                                            : triangular_problem(cast(a, dtype), given_sides);
  const Array& matrix = problem.first;
  const Array& sides = problem.second;
  const Svd factors = svd(matrix);
  const double share = cutoff.value_or(std::max(
      static_cast<double>(std::max(rows, unknowns)) * epsilon_of(DType::float64), singular_noise(a, dtype)));
  // In single precision, columns that only differ in scale would pass for dependent ones.
  const bool is_regular =
      rows >= unknowns &&
      (has_independent_columns(factors.s, share) ||
       (!cutoff && !needs_fp64(dtype) &&
        has_independent_columns(svdvals(equilibrated(matrix, norm(matrix, {.axis = 0}))), share)));
  const Array is_kept = are_above(factors.s, share) | is_regular;
  const Array column_of_values = along_axis(factors.s, 0, 2);
  // Substitution keeps the digits of small columns, which the singular vectors lose.
  const Array x =
      is_regular
          ? inferred(engine, sides.shape(), dtype,
                     [&] { return substituted(Triangle::upper, matrix, sides); })
          : matmul(adjoint(factors.vh),
                   where(along_axis(is_kept, 0, 2), matmul(adjoint(factors.u), sides) / column_of_values, 0));
  const Array gaps = abs(matmul(cast(a, dtype), x) - given_sides);
  return {cast(b.ndim() == 1 ? x[{Slice{}, 0}] : x, result), cast(count_nonzero(is_kept), DType::int32),
          cast(factors.s, real_part(result)), cast(sum(gaps * gaps, {.axis = 0}), real_part(result)),
          rows > unknowns};
}

Array pseudo_inverse(const Array& a, const std::optional<Array>& cutoff) {
  check_matrices("pinv", a);
  const Svd factors = svd(a);
  const Operand share =
      cutoff ? Operand((*cutoff)[{Ellipsis{}, NewAxis{}}]) : singular_noise(a, factors.s.dtype());
  const Array inverses = where(are_above(factors.s, share), 1 / factors.s, 0);
  return matmul(adjoint(factors.vh) * inverses[{Ellipsis{}, NewAxis{}, Slice{}}], adjoint(factors.u));
}

}  // namespace tilecl::detail
