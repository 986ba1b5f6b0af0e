#pragma once

#include "host/ops/linalg/matrix.hpp"

// Householder's reflectors, in blocks, so that nearly all the arithmetic is in products. A matrix's items
// have to be scaled to at most 1, and its columns are best contiguous.
namespace tilecl::detail {

struct Reflectors {
  Matrix vectors;  ///< A column for each, which has 1 on the diagonal and 0 above it.
  Matrix taus;     ///< A row.

  /// Those from `first` on, without the rows above that.
  Reflectors block(std::int64_t first, std::int64_t count) const {
    return {vectors.rows_from(first, vectors.rows - first).columns_from(first, count),
            taus.columns_from(first, count)};
  }
};

/// For each block of reflectors, the triangle T with which they multiply to I - V T V^H.
using BlockTriangles = std::vector<Matrix>;

/// Leaves R in the matrix's upper triangle. The vectors have to be 0 at first. Returns the triangles that it
/// has needed, which are those of the first blocks.
BlockTriangles factor_qr(runtime::Device& device, const Matrix& matrix, const Reflectors& reflectors);
/// The items of scratch that this takes in one buffer, for each matrix.
inline constexpr std::int64_t qr_scratch_items = 64;

/// Multiplies the matrix by Q from the left.
void apply_reflectors(runtime::Device& device, const Reflectors& reflectors, const Matrix& matrix);
/// The same for a matrix that holds the first columns of the identity, which takes less work.
void form_q(runtime::Device& device, const Reflectors& reflectors, const BlockTriangles& known,
            const Matrix& identity);

/// Finds the Q for which Q^H A Q is real and tridiagonal, and overwrites the Hermitian A. All arguments are
/// dense. The vectors have to be 0 at first. They are stored as rows, and each starts one item after the
/// diagonal.
void tridiagonalise(runtime::Device& device, const Matrix& matrix, const Reflectors& reflectors,
                    const runtime::Buffer& diagonals, const runtime::Buffer& couplings);

}  // namespace tilecl::detail
