#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/linalg.hpp>
#include <tilecl/reduce.hpp>

#include "host/graph/fuse.hpp"
#include "host/ops/linalg/factor.hpp"
#include "host/ops/linalg/stacks.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// The pivots of LU factors, of which the first carries the sign of the rows' permutation.
std::vector<Array> signed_pivots_of_box(const Array& matrices, runtime::Device& device) {
  const Context context = matrices.context();
  const std::int64_t side = matrices.shape()[1];
  Array factors = matrices.eval();
  Array order = full(context, {matrices.shape()[0], side, 1}, arange(context, side)[{Slice{}, NewAxis{}}],
                     matrices.dtype())
                    .eval();
  factor_lu(device, writable(factors, device), writable(order, device));
  const Array inversions = count_nonzero(
      below_diagonal(factors, 1) & (real(order) < matrix_transpose(real(order))), {.axis = {1, 2}});
  const Array pivots = diagonal_of(factors);
  return {where((inversions[{Slice{}, NewAxis{}}] % 2 == 1) & (arange(context, side) == 0), -pivots, pivots)};
}

Array signed_pivots(std::string_view function, const Array& a) {
  const std::int64_t side = side_of(function, a);
  const Array matrices = flat_stack(function, cast(a, solving_type(function, a, a)), stack_shape(a));
  const std::int64_t items = std::max({side * side, lu_scratch_items(side), std::int64_t{1}});
  return unflattened(map_matrices(function, matrices, {{{matrices.shape()[0], side}, matrices.dtype()}},
                                  items, 1, signed_pivots_of_box)[0],
                     stack_shape(a));
}

std::pair<Array, Array> sign_and_logarithm(const Array& pivots) {
  // Adding 0 turns -0 into 0.
  return {prod(sign(pivots), {.axis = -1}) + 0, sum(log(abs(pivots)), {.axis = -1})};
}

}  // namespace

Array det(const Array& a) {
  const Array pivots = signed_pivots("det", a);
  const Array product = prod(pivots, {.axis = -1});
  // A short product may overflow or vanish on its way.
  const auto [direction, logarithm] = sign_and_logarithm(pivots);
  return where(isfinite(product) & (product != 0), product, direction * exp(logarithm));
}

std::pair<Array, Array> slogdet(const Array& a) { return sign_and_logarithm(signed_pivots("slogdet", a)); }

}  // namespace tilecl
