#include "host/ops/linalg/condition.hpp"

#include <cmath>
#include <numbers>
#include <tilecl/elementwise.hpp>
#include <tilecl/random.hpp>
#include <tilecl/reduce.hpp>

#include "host/graph/fuse.hpp"
#include "host/ops/linalg/factor.hpp"
#include "host/ops/linalg/stacks.hpp"

namespace tilecl::detail {
namespace {

constexpr Function scaling(std::string_view name, std::string_view text) {
  return {name, {}, 2, Computes::promoted, Yields::same, {{}, {}, text, text}, {}, {}};
}
constexpr Function without_exponent =
    scaling("without_exponent", "scaled_{t}({0}, -1 - exponent_of_{t}({1}))");
constexpr Function with_exponent = scaling("with_exponent", "scaled_{t}({0}, 1 + exponent_of_{t}({1}))");

/// The error of a pivot of Cholesky's factor grows with the terms that it is the sum of.
double cholesky_noise(const Array& factors) {
  return epsilon_of(factors.dtype()) * std::sqrt(static_cast<double>(factors.shape().back()));
}

}  // namespace

std::vector<const Function*> scaling_functions() { return {&without_exponent, &with_exponent}; }

double epsilon_of(DType dtype) { return std::ldexp(1.0, 1 - traits_of(dtype).digits); }

double noise_share(DType dtype) { return 4 * epsilon_of(dtype); }

Array probes(const Context& context, std::int64_t side, std::int64_t count, DType dtype) {
  // Their variance is 1.
  return cast((uniform(context, {side, count}, {.seed = 1, .stream = 0}) - 0.5) * std::sqrt(12.0), dtype);
}

Array row_sizes_of(const Array& matrices) { return sum(abs(matrices), {.axis = -1, .keepdims = true}); }

Array equilibrated(const Array& x, const Array& sizes) {
  return fuse(without_exponent, std::array<Operand, 2>{x, sizes});
}

Array rescaled(const Array& x, const Array& sizes) {
  return fuse(with_exponent, std::array<Operand, 2>{x, sizes});
}

// U's columns show the matrix's scale, and also any growth during the elimination.
Array squared_lu_errors(const Array& factors, const Array& inverse_rows) {
  const Array errors = abs(factors) * inverse_rows[{Slice{}, NewAxis{}}] * epsilon_of(factors.dtype());
  return where(below_diagonal(factors, 1), 0, errors * errors);
}

// Each earlier step adds to a pivot's error, but allowing for that in single precision would refuse sound
// matrices.
Array lost_lu_pivots(const Array& factors) {
  const DType dtype = factors.dtype();
  const double noise =
      noise_share(dtype) * static_cast<double>(needs_fp64(dtype) ? factors.shape().back() : 1);
  const Array terms =
      where(below_diagonal(factors, 1), abs(factors) * noise * abs(matrix_transpose(factors)), 0);
  const Array pivots = abs(diagonal_of(factors));
  return (pivots <= sum(terms, {.axis = -1})) & isfinite(pivots);
}

// With a diagonal of ones, the other eigenvalues multiply to less than e. So the least exceeds the
// determinant over e.
bool are_clearly_definite(const Array& matrices, const Array& factors) {
  const Array pivots = real(diagonal_of(factors));
  const Array determinants = prod(pivots * pivots / real(diagonal_of(matrices)), {.axis = -1});
  return min(determinants).item<double>() > std::numbers::e * cholesky_noise(factors) / doubtful_error;
}

// A pivot's relative error is the rounding times the squared length of its row in the factor's inverse, which
// is the variance of that row's solutions for probes.
Array cholesky_errors(const Array& matrices, const Array& factors, runtime::Device& device) {
  const std::int64_t side = factors.shape().back();
  const std::int64_t count = std::min<std::int64_t>(side, 8);
  Array probed = (probes(factors.context(), side, count, factors.dtype()) *
                  sqrt(real(diagonal_of(matrices)))[{Ellipsis{}, NewAxis{}}])
                     .eval();
  substitute(device, Triangle::lower, readable(factors, device), writable(probed, device));
  const Array sizes = abs(probed);
  return sum(sizes * sizes, {.axis = -1}) * (cholesky_noise(factors) / static_cast<double>(count));
}

double condition_bound(const Array& triangle, const Array& inverse) {
  const auto squares = [](const Array& x) { return power(abs(x), 2); };
  const Array lengths = sum(squares(triangle), {.axis = 0});
  return std::sqrt(sum(lengths[{Slice{}, NewAxis{}}] * squares(inverse)).item<double>());
}

Array column_conditions(const Array& triangle, const Array& inverse) {
  return norm(norm(triangle, {.axis = 0})[{Slice{}, NewAxis{}}] * inverse, {.axis = 0});
}

}  // namespace tilecl::detail
