#pragma once

#include <optional>
#include <tilecl/array.hpp>

// As in NumPy, the last two axes hold matrices, and the axes before them are broadcast.

namespace tilecl {

/// A vector is a row on the left, and a column on the right.
TILECL_API Array matmul(const Array& a, const Array& b);

// Each matrix of these three has to fit the device. They and lstsq wait for it, since a matrix that is
// singular, or not positive definite, is an error. One so near that the result may have no right digit gets a
// notice.

/// x in a @ x = b.
TILECL_API Array solve(const Array& a, const Array& b);
TILECL_API Array inv(const Array& a);
/// The lower factor, from the lower triangle of a.
TILECL_API Array cholesky(const Array& a);

/// The x with the least norm(a @ x - b), or the shortest such x if a is wider than tall. `a` is one matrix of
/// full rank.
TILECL_API Array lstsq(const Array& a, const Array& b);

struct CovarianceOptions {
  std::optional<Array> y{};      ///< Further variables.
  bool rowvar = true;            ///< Each row is a variable; otherwise each column is.
  double ddof = 1;               ///< The divisor is the count less this.
  std::optional<DType> dtype{};  ///< By default float64 or complex128.
};

TILECL_API Array cov(const Array& x, const CovarianceOptions& options = {});
TILECL_API Array corrcoef(const Array& x, const CovarianceOptions& options = {});

}  // namespace tilecl
