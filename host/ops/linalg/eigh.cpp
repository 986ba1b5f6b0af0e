#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/linalg.hpp>
#include <tilecl/reduce.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/ops/linalg/condition.hpp"
#include "host/ops/linalg/householder.hpp"
#include "host/ops/linalg/stacks.hpp"
#include "host/ops/linalg/tridiagonal.hpp"

namespace tilecl {

using namespace detail;

namespace {

Eigensystem by_way_of_tridiagonal(Array matrices, bool wants_vectors, runtime::Device& device) {
  const std::shared_ptr<Engine> engine = engine_of(matrices);
  const DType dtype = matrices.dtype();
  const std::int64_t side = matrices.shape()[1];
  const Shape lines{matrices.shape()[0], 1, side};
  Array vectors = zeros_like(matrices).eval();
  Array taus = uninitialised(engine, lines, dtype);
  Array diagonals = uninitialised(engine, lines, real_part(dtype));
  Array couplings = uninitialised(engine, lines, real_part(dtype));
  tridiagonalise(device, writable(matrices, device), {writable(vectors, device), writable(taus, device)},
                 writable(diagonals, device).buffer, writable(couplings, device).buffer);
  matrices = taus;  // This frees their memory.

  Eigensystem system =
      tridiagonal_eigensystem(diagonals[{Slice{}, 0}], couplings[{Slice{}, 0}], wants_vectors, device);
  if (!wants_vectors) return system;
  system.vectors = cast(system.vectors, dtype).eval();
  const Reflectors reflectors{
      readable(vectors, device).transposed().rows_from(1, side - 1).columns_from(0, side - 1),
      readable(taus, device)};
  apply_reflectors(device, reflectors, writable(system.vectors, device).rows_from(1, side - 1));
  return system;
}

/// The values, and then the vectors if they are wanted.
std::vector<Array> eigh_of_box(const Array& given, bool wants_vectors, runtime::Device& device) {
  const Array numbers = diagonal_numbers(given.context(), given.shape()[1], given.shape()[1]);
  const Array sizes = max(where(numbers <= 0, abs(given), 0), {{1, 2}, true}).eval();
  const Array is_finite = isfinite(sizes);
  const Array hermitian = where(numbers < 0, given, where(numbers == 0, real(given), adjoint(given)));
  Array scaled = where(is_finite, equilibrated(hermitian, sizes), 0).eval();
  const Eigensystem system = given.shape()[1] <= largest_jacobi_side(device, given.dtype())
                                 ? jacobi_eigensystem(scaled, device)
                                 : by_way_of_tridiagonal(std::move(scaled), wants_vectors, device);
  std::vector results{
      where(is_finite, rescaled(system.values[{Slice{}, NewAxis{}}], sizes), NAN)[{Slice{}, 0}]};
  if (wants_vectors) results.push_back(where(is_finite, system.vectors, NAN));
  return results;
}

std::vector<Array> hermitian_eigensystem(std::string_view function, const Array& a, bool wants_vectors) {
  const std::int64_t side = side_of(function, a);
  const DType dtype = solving_type(function, a, a);
  const Array matrices = flat_stack(function, cast(a, dtype), stack_shape(a));
  std::vector<Outline> outlines{{{matrices.shape()[0], side}, real_part(dtype)}};
  if (wants_vectors) outlines.push_back({matrices.shape(), dtype});
  const std::int64_t padded = padded_side_bound(side);
  std::vector<Array> results = map_matrices(
      function, matrices, outlines, padded * padded, 4,
      [&](const Array& part, runtime::Device& device) { return eigh_of_box(part, wants_vectors, device); });
  for (Array& result : results) result = unflattened(result, stack_shape(a));
  return results;
}

}  // namespace

Eigensystem eigh(const Array& a) {
  const std::vector<Array> results = hermitian_eigensystem("eigh", a, true);
  return {results[0], results[1]};
}

Array eigvalsh(const Array& a) { return hermitian_eigensystem("eigvalsh", a, false)[0]; }

}  // namespace tilecl
