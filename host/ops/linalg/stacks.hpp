#pragma once

#include "host/graph/node.hpp"
#include "host/ops/linalg/matrix.hpp"

// Arrays as stacks of matrices in their last two axes.

namespace tilecl::detail {

/// The axes before the matrices.
Shape stack_shape(const Array& x);
Shape with_matrices(Shape stack, std::int64_t rows, std::int64_t columns);
/// Broadcast to that stack, which is then flattened into one axis.
Array flat_stack(std::string_view function, const Array& x, const Shape& stack);
Array matrix_transpose(const Array& x);
Array diagonals(const Array& x);
/// Whether each position of one square matrix lies at least `distance` below the diagonal.
Array below_diagonal(const Array& x, std::int64_t distance);

/// The type in which solvers work on the two.
DType solving_type(std::string_view function, const Array& a, const Array& b);

/// Leases a flat stack, after making it dense.
Matrix readable(const Array& x, runtime::Device& device);
/// Leases a flat stack for writing, after making it dense and the only owner of its items.
Matrix writable(Array& x, runtime::Device& device);

}  // namespace tilecl::detail
