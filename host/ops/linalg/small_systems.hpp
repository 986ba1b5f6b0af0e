#pragma once

#include <optional>

#include "host/graph/node.hpp"
#include "host/ops/linalg/matrix.hpp"

// Matrices so small that one work-item holds each in its registers.
namespace tilecl::detail {

/// The solutions for flat stacks, or with `inverts` the inverses. There are none for larger or complex
/// matrices, nor unless every one is clearly far from singular.
std::optional<Array> solve_small_systems(const Array& matrices, const Array& sides, bool inverts,
                                         runtime::Device& device);

/// As factor_cholesky(). Returns false for larger matrices.
bool factor_small_cholesky(runtime::Device& device, const Matrix& matrix);

}  // namespace tilecl::detail
