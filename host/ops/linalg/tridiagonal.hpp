#pragma once

#include <tilecl/linalg.hpp>

#include "runtime/device.hpp"

// The eigensystems of flat stacks, within one turn on a device. Eigenvalues rise.
namespace tilecl::detail {

/// The most rows of a matrix that jacobi_eigensystem() takes.
std::int64_t largest_jacobi_side(const runtime::Device& device, DType dtype);
/// Of small Hermitian matrices, whose items are finite and at most about 1.
Eigensystem jacobi_eigensystem(const Array& matrices, runtime::Device& device);

/// Of real tridiagonal matrices, by divide and conquer. Coupling i joins the rows i and i + 1, and the last
/// is 0. Without `wants_vectors`, the vectors are undefined.
Eigensystem tridiagonal_eigensystem(const Array& diagonals, const Array& couplings, bool wants_vectors,
                                    runtime::Device& device);
/// No less than the side of the matrices that this works on.
std::int64_t padded_side_bound(std::int64_t side);

}  // namespace tilecl::detail
