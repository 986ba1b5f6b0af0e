#include "host/ops/call/families.hpp"

namespace tilecl::detail {
namespace {

const Sparse& matrix_of(const Call& call) {
  if (call["A"].sparse() == nullptr) refuse_value(call.label("A"), "a sparse matrix", call["A"]);
  return *call["A"].sparse();
}

}  // namespace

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
}

}  // namespace tilecl::detail
