#pragma once

#include <tilecl/array.hpp>

// Solvers for matrices of any rank. They leave out the singular values below `cutoff` times the largest, and
// by default those that are only rounding errors.
namespace tilecl::detail {

struct LeastSquares {
  Array solution;
  Array rank;
  Array singular_values;
  Array squared_errors;  ///< Lazily, for each right side.
  bool is_tall = false;

  /// As NumPy's, which are empty unless the matrix is tall and has full rank. It waits for the rank.
  Array residuals() const;
};

LeastSquares least_squares(const Array& a, const Array& b, std::optional<double> cutoff);
/// There may be a cutoff for each matrix of a stack.
Array pseudo_inverse(const Array& a, const std::optional<Array>& cutoff);

}  // namespace tilecl::detail
