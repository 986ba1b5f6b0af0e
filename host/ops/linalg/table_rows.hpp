#pragma once

#include <tilecl/value.hpp>

namespace tilecl::detail {

/// `left @ right`, for arrays, lists and sparse matrices.
Value matmul_of_values(const Context& context, const Value& left, const Value& right);

}  // namespace tilecl::detail
