#pragma once

#include <string_view>
#include <tilecl/value.hpp>

// What operators and indexes do to sparse matrices, as for SciPy's csr_array.
namespace tilecl::detail {

/// At least one of the two is sparse.
Value sparse_operation(const Context& context, std::string_view symbol, const Value& left,
                       const Value& right);
/// The rows of a slice, or at an array of positions.
Sparse sparse_rows(const Sparse& a, const std::vector<Index>& index);

}  // namespace tilecl::detail
