#include "host/ops/sparse/table_rows.hpp"

#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/group.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>

#include "host/graph/fuse.hpp"
#include "host/ops/call/families.hpp"
#include "host/ops/elementwise/elementwise.hpp"
#include "host/ops/elementwise/functions.hpp"
#include "host/ops/linalg/table_rows.hpp"
#include "host/ops/sparse/csr.hpp"

namespace tilecl::detail {
namespace {

const Sparse& matrix_of(const Call& call) {
  if (call["A"].sparse() == nullptr) refuse_value(call.label("A"), "a sparse matrix", call["A"]);
  return *call["A"].sparse();
}

Value call_sparse_sum(const Call& call) {
  const Sparse& a = matrix_of(call);
  if (!call.has("axis")) return sum(a.data());
  const Sparse rows = normal_axis(call.name(), *call.axis(), 2) == 0 ? transpose(a) : a;
  const DType dtype = is_inexact(a.dtype()) ? a.dtype() : traits_of(a.dtype()).accumulated;
  return inferred(engine_of(a.data()), {rows.shape()[0]}, dtype,
                  [&] { return segment_sum(rows.data(), rows.indptr()); });
}

Value call_sparse_diagonal(const Call& call) {
  const Csr& a = Csr::of(matrix_of(call));
  const std::int64_t offset = std::clamp(call.integer("k"), -a.shape[0], a.shape[1]);
  const Shape shape{std::min(a.shape[0] + std::min<std::int64_t>(offset, 0),
                             a.shape[1] - std::max<std::int64_t>(offset, 0))};
  return inferred(engine_of(a.data), shape, a.data.dtype(), [&] {
    const Array rows = a.rows_of_entries();
    const Array is_on_it = (a.indices - rows == offset).eval();
    Array line = zeros(call.context(), shape, a.data.dtype());
    line.assign({minimum(rows, a.indices)[is_on_it]}, a.data[is_on_it]);
    return line;
  });
}

/// As SciPy does, it multiplies by the inverse. That is kept in float32 for halves, which it may overflow.
Sparse divided_matrix(const Sparse& a, const Operand& divisor) {
  if (!is_half(a.dtype())) return a * compute("divide", {1, divisor});
  const Array* items = divisor.array();
  const DType dtype =
      computing_type(elementwise_function("divide"), std::array<Operand, 2>{a.data(), divisor});
  const Operand inverse =
      compute("divide", {1, items != nullptr && is_half(dtype) ? cast(*items, DType::float32) : divisor});
  const Sparse quotients = astype(a, DType::float32) * inverse;
  return is_half(dtype) ? astype(quotients, dtype) : quotients;
}

void add_sparse_methods(const Rows& rows) {
  rows.add("csr_array.sum(A, axis=None, ~dtype=None, ~out=None)",
           "The sum of all entries, or of each column or row.", call_sparse_sum);
  rows.add("csr_array.diagonal(A, k=0)", "Diagonal k, as a line.", call_sparse_diagonal);
  rows.repeat("todense", "csr_array.toarray(A, ~order=None, ~out=None)");
  rows.repeat("todense", "csr_array.todense(A, ~order=None, ~out=None)");
  rows.repeat("astype", "csr_array.astype(A, dtype, ~casting='unsafe', copy=True)");
  rows.add("csr_array.transpose(A, ~axes=None, copy=False)", "A.T.",
           [](const Call& call) { return transpose(matrix_of(call)); });
  rows.add("csr_array.multiply(A, other)", "A * other, entry by entry.",
           [](const Call& call) { return sparse_operation(call.context(), "*", call["A"], call["other"]); });
  rows.add("csr_array.dot(A, other)", "A @ other.",
           [](const Call& call) { return matmul_of_values(call.context(), call["A"], call["other"]); });
}

}  // namespace

Value sparse_operation(const Context& context, std::string_view symbol, const Value& left,
                       const Value& right) {
  const bool adds = symbol == "+" || symbol == "-";
  if (left.sparse() != nullptr && right.sparse() != nullptr && (adds || symbol == "*")) {
    const Sparse& a = *left.sparse();
    return symbol == "+" ? a + *right.sparse() : symbol == "-" ? a - *right.sparse() : a * *right.sparse();
  }
  const std::string what = fmt::format("an operand of '{}'", symbol);
  const Sparse& a = left.sparse() != nullptr ? *left.sparse() : *right.sparse();
  const Operand other = to_operand(context, left.sparse() != nullptr ? right : left, what);
  if (symbol == "*") return a * other;
  if (symbol == "/" && left.sparse() != nullptr) return divided_matrix(a, other);
  if (symbol == "+" && other.number() != nullptr && !as<bool>(*other.number())) return a;
  if (!adds || other.array() == nullptr || other.array()->ndim() == 0)
    refuse("'{}' of {} and {} would not be sparse; use the matrix's .data or todense()", symbol,
           describe(left), describe(right));
  const Array dense = todense(a);
  return symbol == "+" ? dense + other : left.sparse() != nullptr ? dense - other : other - dense;
}

Sparse sparse_rows(const Sparse& a, const std::vector<Index>& index) {
  const auto is_whole_axis = [](const Index& item) {
    const auto* slice = std::get_if<Slice>(&Handles::held(item));
    return slice != nullptr && !slice->start && !slice->stop && slice->step == 1;
  };
  const Context context = a.data().context();
  const Array rows = index.empty() ? arange(context, a.shape()[0]) : arange(context, a.shape()[0])[index[0]];
  if (rows.ndim() != 1 || index.size() > 2 || (index.size() == 2 && !is_whole_axis(index[1])))
    refuse(
        "a sparse matrix takes only a slice or a line of rows as its index; for one row write A[i:i + 1], "
        "and for columns A.T[a:b].T");
  return inferred_matrix(context, {rows.size(), a.shape()[1]}, a.dtype(),
                         [&] { return take_rows(Csr::of(a), rows); });
}

void add_sparse(Table& table) {
  const auto add = [&](const char* signature, const char* summary, Value (*run)(const Call&)) {
    table.emplace_back("sparse", signature, summary, run);
  };
  add("sparse(values, rows, columns, shape)",
      "A sparse matrix from triplets; those of one position are summed.", [](const Call& call) -> Value {
        return sparse(call.array("values"), call.array("rows"), call.array("columns"),
                      call.integers("shape"));
      });
  add("todense(A)", "The sparse matrix as an array.",
      [](const Call& call) -> Value { return todense(matrix_of(call)); });
  add("rcm(A)", "The reverse Cuthill-McKee order, which brings the entries near the diagonal.",
      [](const Call& call) -> Value { return rcm(matrix_of(call)); });
  add("permute(A, order)", "A[order][:, order] of a sparse matrix.",
      [](const Call& call) -> Value { return permute(matrix_of(call), call.array("order")); });
  add_sparse_methods({table, "methods of sparse matrices"});
}

}  // namespace tilecl::detail
