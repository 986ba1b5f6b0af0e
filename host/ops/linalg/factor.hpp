#pragma once

#include "host/ops/linalg/matrix.hpp"

// Factorisations and substitutions in place. They halve their matrices down to narrow panels, so nearly all
// the arithmetic is in products.

namespace tilecl::detail {

/// Leaves L, without its unit diagonal, and U in a dense matrix, and swaps the rows of `sides` as it does its
/// own.
void factor_lu(runtime::Device& device, const Matrix& matrix, const Matrix& sides);
/// The items of scratch that this takes in one buffer, for each matrix.
std::int64_t lu_scratch_items(std::int64_t side);

/// Replaces the lower triangle by Cholesky's factor, and leaves the rest undefined.
void factor_cholesky(runtime::Device& device, const Matrix& matrix);

enum class Triangle { lower, unit_lower, upper, unit_lower_then_upper };

/// Replaces `sides` by the solutions. It reads only that triangle of the matrix.
void substitute(runtime::Device& device, Triangle triangle, const Matrix& matrix, const Matrix& sides);

}  // namespace tilecl::detail
