#include <algorithm>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/linalg.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/linalg/condition.hpp"
#include "host/ops/linalg/householder.hpp"
#include "host/ops/linalg/stacks.hpp"

namespace tilecl {

using namespace detail;

namespace {

/// R, and then Q if it has columns. R has as many rows as that, or else as it needs.
std::vector<Array> qr_of_box(const Array& matrices, std::int64_t q_columns, runtime::Device& device) {
  const Context context = matrices.context();
  const std::int64_t count = matrices.shape()[0];
  const std::int64_t rows = matrices.shape()[1];
  const std::int64_t shorter = std::min(rows, matrices.shape()[2]);
  // Scaling a column only scales that of R.
  const Array sizes = max(abs(matrices), {1, true}).eval();
  Array columns = matrix_transpose(equilibrated(matrices, sizes)).eval();
  Array vectors = zeros(context, {count, shorter, rows}, matrices.dtype()).eval();
  Array taus = uninitialised(engine_of(matrices), {count, 1, shorter}, matrices.dtype());
  const auto reflectors = [&] {
    return Reflectors{writable(vectors, device).transposed(), writable(taus, device)};
  };
  const BlockTriangles triangles = factor_qr(device, writable(columns, device).transposed(), reflectors());

  const Array upper = sliced(matrix_transpose(columns), 1, {0, std::max(shorter, q_columns)});
  std::vector results{
      where(diagonal_numbers(context, upper.shape()[1], upper.shape()[2]) >= 0, rescaled(upper, sizes), 0)
          .eval()};
  if (q_columns == 0) return results;
  Array q =
      full(context, {count, rows, q_columns}, eye(context, rows, {q_columns, 0, matrices.dtype()})).eval();
  form_q(device, reflectors(), triangles, writable(q, device));
  results.push_back(q);
  return results;
}

std::vector<Array> qr_factors(const Array& a, std::int64_t q_columns);

/// Replaces each band of rows by its R, and factors what is left. The rows after the last band join that as
/// they are.
std::vector<Array> qr_in_bands(const Array& a, std::int64_t q_columns, std::int64_t band) {
  const std::int64_t count = a.shape()[0];
  const std::int64_t columns = a.shape()[2];
  const std::int64_t bands = a.shape()[1] / band;
  const std::vector<Array> of_bands =
      qr_factors(reshape(sliced(a, 1, {0, bands * band}), {count * bands, band, columns}), q_columns);
  const Array left =
      concatenate({reshape(of_bands[0], {count, bands * columns, columns}), sliced(a, 1, {bands * band})}, 1);
  std::vector<Array> results = qr_factors(left, q_columns);
  if (q_columns == 0) return results;
  const Array mixes = reshape(sliced(results[1], 1, {0, bands * columns}), {count * bands, columns, columns});
  results[1] = concatenate({reshape(matmul(of_bands[1], mixes), {count, bands * band, columns}),
                            sliced(results[1], 1, {bands * columns})},
                           1);
  return results;
}

/// As qr_of_box(), for a flat stack of any size that has items.
std::vector<Array> qr_factors(const Array& a, std::int64_t q_columns) {
  const std::int64_t count = a.shape()[0];
  const std::int64_t rows = a.shape()[1];
  const std::int64_t columns = a.shape()[2];
  const std::int64_t band = std::max(engine_of(a)->plan().chunk_items(a.dtype()) / columns, 2 * columns);
  if (rows > band && q_columns <= columns) return qr_in_bands(a, q_columns, band);
  std::vector<Outline> outlines{{{count, std::max(std::min(rows, columns), q_columns), columns}, a.dtype()}};
  if (q_columns > 0) outlines.push_back({{count, rows, q_columns}, a.dtype()});
  return map_matrices(
      q_columns > columns ? "the full matrices of qr or svd (the reduced ones may stream)" : "qr or svd", a,
      outlines, std::max(rows * std::max(columns, q_columns), qr_scratch_items), 4,
      [&](const Array& matrices, runtime::Device& device) { return qr_of_box(matrices, q_columns, device); });
}

Array flat_floats(const Array& a) {
  return flat_stack("qr", cast(a, solving_type("qr", a, a)), stack_shape(a));
}

}  // namespace

Qr qr(const Array& a, const FactorOptions& options) {
  check_matrices("qr", a);
  const Shape stack = stack_shape(a);
  const Array matrices = flat_floats(a);
  const std::int64_t rows = matrices.shape()[1];
  const std::int64_t q_columns = options.full_matrices ? rows : std::min(rows, a.shape().back());
  check_shape("qr", with_matrices(stack, rows, q_columns));
  if (a.size() == 0) {
    return {full(a.context(), with_matrices(stack, rows, q_columns),
                 eye(a.context(), rows, {q_columns, 0, matrices.dtype()})),
            zeros(a.context(), with_matrices(stack, q_columns, a.shape().back()), matrices.dtype())};
  }
  const std::vector<Array> factors = engine_of(a)->locked([&] { return qr_factors(matrices, q_columns); });
  return {unflattened(factors[1], stack), unflattened(factors[0], stack)};
}

Array qr_triangle(const Array& a) {
  check_matrices("qr", a);
  if (a.size() == 0) return qr(a).r;
  return unflattened(engine_of(a)->locked([&] { return qr_factors(flat_floats(a), 0)[0]; }), stack_shape(a));
}

}  // namespace tilecl
