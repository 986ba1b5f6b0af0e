#pragma once

#include "host/graph/node.hpp"
#include "host/ops/linalg/factor.hpp"
#include "host/ops/shape/axes.hpp"
#include "host/passes/box_pass.hpp"

// Arrays as stacks of matrices in their last two axes.

namespace tilecl::detail {

/// The axes before the matrices.
Shape stack_shape(const Array& x);
Shape with_matrices(Shape stack, std::int64_t rows, std::int64_t columns);
/// Refuses an array of fewer than two axes.
void check_matrices(std::string_view function, const Array& a);
/// Refuses matrices that are not square.
std::int64_t side_of(std::string_view function, const Array& a);
/// Broadcast to that stack, which is then flattened into one axis.
Array flat_stack(std::string_view function, const Array& x, const Shape& stack);
Array matrix_transpose(const Array& x);
/// The conjugate transposes.
Array adjoint(const Array& x);
/// Whether each position of one square matrix lies at least `distance` below the diagonal.
Array below_diagonal(const Array& x, std::int64_t distance);

/// The type in which solvers work on the two.
DType solving_type(std::string_view function, const Array& a, const Array& b);

/// Gives `compute` as many matrices of a flat stack at a time as fit the device. Its results, like the
/// outlines, have the stack as their first axis. It needs `buffers` buffers of `items` items for each matrix.
std::vector<Array> map_matrices(
    std::string_view function, const Array& matrices, const std::vector<Outline>& outlines,
    std::int64_t items, int buffers,
    const std::function<std::vector<Array>(const Array&, runtime::Device&)>& compute);
/// Puts that stack in place of the first axis.
Array unflattened(const Array& x, const Shape& stack);

/// The solutions for one triangular matrix. Call it under the engine's lock.
Array substituted(Triangle kind, const Array& triangle, const Array& sides);

/// Leases a flat stack, after making it dense.
Matrix readable(const Array& x, runtime::Device& device);
/// Leases a flat stack for writing, after making it dense and the only owner of its items.
Matrix writable(Array& x, runtime::Device& device);

}  // namespace tilecl::detail
