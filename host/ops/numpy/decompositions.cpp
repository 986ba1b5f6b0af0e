#include <tilecl/linalg.hpp>

#include "host/ops/index/bad_item.hpp"
#include "host/ops/linalg/condition.hpp"
#include "host/ops/linalg/low_rank.hpp"
#include "host/ops/linalg/stacks.hpp"
#include "host/ops/numpy/families.hpp"

namespace tilecl::detail {
namespace {

Value call_qr(const Call& call) {
  const std::string_view mode = call.choice("mode", {"reduced", "complete", "r"});
  if (mode == "r") return qr_triangle(call.array("a"));
  const Qr factors = qr(call.array("a"), {.full_matrices = mode == "complete"});
  return Value::named_tuple_of({"Q", "R"}, {factors.q, factors.r});
}

/// The matrices whose lower triangles count.
Array hermitian_argument(const Call& call) {
  const Array a = call.array("a");
  side_of(call.name(), a);
  const std::string_view triangle = call.choice("UPLO", {"L", "U", "l", "u"});
  return triangle == "L" || triangle == "l" ? a : adjoint(a);
}

Value eigen_value(const Eigensystem& system) {
  return Value::named_tuple_of({"eigenvalues", "eigenvectors"}, {system.values, system.vectors});
}

Value call_svd(const Call& call) {
  if (!call.truth("compute_uv")) return svdvals(call.array("a"));
  const Svd factors = svd(call.array("a"), {call.truth("full_matrices")});
  return Value::named_tuple_of({"U", "S", "Vh"}, {factors.u, factors.s, factors.vh});
}

/// The share of the largest singular value below which others are rounding errors.
double usual_cutoff(const Array& a) {
  const std::int64_t longer = a.ndim() < 2 ? 1 : std::max(a.shape().back(), a.shape().end()[-2]);
  return static_cast<double>(longer) * epsilon_of(as_floats(a).dtype());
}

Value call_lstsq(const Call& call) {
  const Array a = call.array("a");
  const double given = call.has("rcond") ? call.real("rcond") : -1;
  const LeastSquares fit =
      least_squares(a, call.array("b"), given >= 0 ? std::optional(given) : std::nullopt);
  return Value::tuple_of({fit.solution, fit.residuals(), fit.rank, fit.singular_values});
}

Value call_pinv(const Call& call) {
  if (call.has("rcond") && call.has("rtol")) refuse("pinv takes rcond or rtol, not both");
  const std::optional<Array> cutoff = call.optional_array(call.has("rtol") ? "rtol" : "rcond");
  return pseudo_inverse(call.array("a"), cutoff);
}

Value call_matrix_rank(const Call& call) {
  if (call.has("tol") && call.has("rtol")) refuse("matrix_rank takes tol or rtol, not both");
  const Array a = call.array("A");
  if (a.ndim() < 2) return cast(any(a), DType::int64);
  const Array values = svdvals(a);
  if (first_holding(isnan(values))) refuse("matrix_rank: the matrix has items that are not finite");
  const auto for_each_matrix = [&](std::string_view name) {
    return call.array(name)[{Ellipsis{}, NewAxis{}}];
  };
  const Array largest = values[{Ellipsis{}, Slice{0, 1}}];
  const Array noise = call.has("tol")    ? for_each_matrix("tol")
                      : call.has("rtol") ? for_each_matrix("rtol") * largest
                                         : usual_cutoff(a) * largest;
  return count_nonzero(values > noise, {.axis = -1});
}

Value call_cholesky(const Call& call) {
  const Array a = call.array("a");
  side_of(call.name(), a);
  return call.truth("upper") ? adjoint(cholesky(adjoint(a))) : cholesky(a);
}

}  // namespace

void add_decompositions(const Rows& rows) {
  rows.repeat("solve", "np.linalg.solve(a, b)");
  rows.repeat("inv", "np.linalg.inv(a)");
  rows.add("np.linalg.cholesky(a, *, upper=False)", "The triangular factor of a positive definite matrix.",
           call_cholesky);
  rows.add("np.linalg.det(a)", "The determinant.", [](const Call& call) { return det(call.array("a")); });
  rows.add("np.linalg.slogdet(a)", "(sign, logabsdet), which do not overflow.", [](const Call& call) {
    const auto [sign, logarithm] = slogdet(call.array("a"));
    return Value::named_tuple_of({"sign", "logabsdet"}, {sign, logarithm});
  });
  rows.add("np.linalg.qr(a, mode='reduced')", "(Q, R); mode is 'reduced', 'complete' or 'r'.", call_qr);
  rows.add("np.linalg.eigh(a, UPLO='L')",
           "(eigenvalues, eigenvectors) of a symmetric or Hermitian matrix, the least first.",
           [](const Call& call) { return eigen_value(eigh(hermitian_argument(call))); });
  rows.add("np.linalg.eigvalsh(a, UPLO='L')", "Only those eigenvalues.",
           [](const Call& call) { return eigvalsh(hermitian_argument(call)); });
  rows.add("np.linalg.eig(a)", "(eigenvalues, eigenvectors) of any square matrix, computed on the host.",
           [](const Call& call) { return eigen_value(eig(call.array("a"))); });
  rows.add("np.linalg.eigvals(a)", "Only those eigenvalues.",
           [](const Call& call) { return eigvals(call.array("a")); });
  rows.add("np.linalg.svd(a, full_matrices=True, compute_uv=True, ~hermitian=False)",
           "(U, S, Vh), the largest singular value first.", call_svd);
  rows.add("np.linalg.svdvals(x)", "Only the singular values.",
           [](const Call& call) { return svdvals(call.array("x")); });
  rows.add("np.linalg.lstsq(a, b, rcond=None)",
           "(the shortest x with the least norm(a @ x - b), residuals, rank, singular values).", call_lstsq);
  rows.add("np.linalg.pinv(a, rcond=None, ~hermitian=False, *, rtol=None)",
           "Moore and Penrose's pseudo-inverse.", call_pinv);
  rows.add("np.linalg.matrix_rank(A, tol=None, ~hermitian=False, *, rtol=None)",
           "How many singular values are above the rounding errors.", call_matrix_rank);
}

}  // namespace tilecl::detail
