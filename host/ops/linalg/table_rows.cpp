#include "host/ops/linalg/table_rows.hpp"

#include <tilecl/linalg.hpp>

#include "host/core/refuse.hpp"
#include "host/ops/call/families.hpp"

namespace tilecl::detail {
namespace {

CovarianceOptions covariance_options(const Call& call) {
  CovarianceOptions options{.rowvar = call.truth("rowvar"), .dtype = call.dtype()};
  if (!call["y"].is_none()) options.y = call.array("y");
  return options;
}

Value call_cov(const Call& call) {
  CovarianceOptions options = covariance_options(call);
  options.ddof = !call["ddof"].is_none() ? call.real("ddof") : call.truth("bias") ? 0 : 1;
  return cov(call.array("x"), options);
}

Value call_matmul(const Call& call) {
  const bool is_tf32 = call.has("precision") && call.choice("precision", {"tf32", "bfloat16"}) == "tf32";
  if (!call.has("precision") || call["a"].sparse() != nullptr || call["b"].sparse() != nullptr)
    return matmul_of_values(call.context(), call["a"], call["b"]);
  return matmul(call.array("a"), call.array("b"),
                is_tf32 ? ProductPrecision::tf32 : ProductPrecision::bfloat16);
}

}  // namespace

Value matmul_of_values(const Context& context, const Value& left, const Value& right) {
  if (left.sparse() != nullptr && right.sparse() != nullptr) return matmul(*left.sparse(), *right.sparse());
  const auto dense = [&](const Value& value) { return to_array(context, value, "an operand of '@'"); };
  if (left.sparse() != nullptr) return matmul(*left.sparse(), dense(right));
  if (right.sparse() != nullptr) return matmul(dense(left), *right.sparse());
  return matmul(dense(left), dense(right));
}

void add_linalg(Table& table) {
  const auto add = [&](const char* signature, const char* summary, Value (*run)(const Call&)) {
    table.emplace_back("linear algebra", signature, summary, run);
  };
  add("matmul(a, b, *, precision=None)",
      "a @ b: the product of the matrices in the last two axes. They may be sparse. A precision of 'tf32' or "
      "'bfloat16' lets float32 lose that much.",
      call_matmul);
  add("solve(a, b)", "x in a @ x = b. A singular matrix is an error.",
      [](const Call& call) -> Value { return solve(call.array("a"), call.array("b")); });
  add("inv(a)", "The inverse. A singular matrix is an error.",
      [](const Call& call) -> Value { return inv(call.array("a")); });
  add("cholesky(a)", "The lower factor of a positive definite matrix, from its lower triangle.",
      [](const Call& call) -> Value { return cholesky(call.array("a")); });
  add("lstsq(a, b)", "The x with the least norm(a @ x - b), and nothing else. a needs full rank.",
      [](const Call& call) -> Value { return lstsq(call.array("a"), call.array("b")); });
  add("cov(x, y=None, rowvar=True, bias=False, ddof=None, *, dtype=None)",
      "The covariances of the rows, or else of the columns.", call_cov);
  add("corrcoef(x, y=None, rowvar=True, *, dtype=None)",
      "Pearson's correlations of the rows, or else of the columns.",
      [](const Call& call) -> Value { return corrcoef(call.array("x"), covariance_options(call)); });
}

}  // namespace tilecl::detail
