#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/linalg.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/linalg/stacks.hpp"

// A square matrix A has the singular value s with the vectors u and v where [[0, A^H], [A, 0]] has the
// eigenvalue s with the vector (v, u). Unlike the eigenvalues of A^H A, those lose no accuracy. A tall matrix
// is first replaced by its R.

namespace tilecl {

using namespace detail;

namespace {

/// Only the lower triangle of that matrix.
Array doubled_matrix(const Array& square) {
  const std::int64_t side = square.shape().back();
  std::vector<PadWidth> widths(square.ndim());
  widths.end()[-2].before = widths.back().after = side;
  return pad(square, widths);
}

/// Of the last axis: its second half, backwards.
Array upper_half(const Array& x) {
  return x[{Ellipsis{}, Slice{.step = -1}}][{Ellipsis{}, Slice{0, x.shape().back() / 2}}];
}

/// The vectors of s and -s mix where s is near the rounding errors, so their halves are not orthogonal.
/// Making them so, from the largest s down, moves each by no more than its own s can bear.
Array orthonormalised(const Array& columns) {
  const Qr factors = qr(columns);
  return where(real(diagonal_of(factors.r))[{Ellipsis{}, NewAxis{}, Slice{}}] < 0, -factors.q, factors.q);
}

Svd svd_of_square(const Array& square) {
  const std::int64_t side = square.shape().back();
  const Eigensystem system =
      at_place("svd, which doubles the side", [&] { return eigh(doubled_matrix(square)); });
  Shape stack = stack_shape(square);
  stack.push_back(2);
  const Array halves = orthonormalised(reshape(upper_half(system.vectors), with_matrices(stack, side, side)));
  return {halves[{Ellipsis{}, 1, Slice{}, Slice{}}], maximum(upper_half(system.values), 0),
          adjoint(halves[{Ellipsis{}, 0, Slice{}, Slice{}}])};
}

}  // namespace

Svd svd(const Array& a, const FactorOptions& options) {
  check_matrices("svd", a);
  const std::int64_t rows = a.shape().end()[-2];
  const std::int64_t columns = a.shape().back();
  if (rows == columns) return svd_of_square(cast(a, solving_type("svd", a, a)));
  if (rows < columns) {
    const Svd turned = svd(adjoint(a), options);
    return {adjoint(turned.vh), turned.s, adjoint(turned.u)};
  }
  const Qr factors = qr(a, options);
  Svd result = svd_of_square(factors.r[{Ellipsis{}, Slice{0, columns}, Slice{}}]);
  result.u = matmul(factors.q[{Ellipsis{}, Slice{0, columns}}], result.u);
  if (options.full_matrices) result.u = concatenate({result.u, factors.q[{Ellipsis{}, Slice{columns}}]}, -1);
  return result;
}

Array svdvals(const Array& a) {
  check_matrices("svd", a);
  const std::int64_t excess = a.shape().end()[-2] - a.shape().back();
  const Array square = excess == 0 ? widened_halves(a) : qr_triangle(excess > 0 ? a : matrix_transpose(a));
  return maximum(
      upper_half(at_place("svd, which doubles the side", [&] { return eigvalsh(doubled_matrix(square)); })),
      0);
}

}  // namespace tilecl
