#pragma once

#include <optional>
#include <string_view>
#include <tilecl/array.hpp>
#include <utility>

// As in NumPy, the last two axes hold matrices, and the axes before them are broadcast.

namespace tilecl {

/// A vector is a row on the left, and a column on the right.
TILECL_API Array matmul(const Array& a, const Array& b);

/// The digits of float32 operands that a product has to keep: all, 11 or 8.
enum class ProductPrecision { full, tf32, bfloat16 };
/// It loses them only where the device gains by that. Other types keep all.
TILECL_API Array matmul(const Array& a, const Array& b, ProductPrecision precision);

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

TILECL_API Array det(const Array& a);
/// The determinant's sign, and the logarithm of its size.
TILECL_API std::pair<Array, Array> slogdet(const Array& a);

struct FactorOptions {
  bool full_matrices = false;  ///< The orthogonal factors are square, and not just as large as is needed.
};

struct Qr {
  Array q;
  Array r;
};

struct Svd {
  Array u;
  Array s;  ///< The largest first.
  Array vh;
};

struct Eigensystem {
  Array values;
  Array vectors;  ///< As columns, of length 1.
};

// A tall matrix streams, unless full matrices are asked for. Any other has to fit the device. One that is not
// finite gives NaN.
TILECL_API Qr qr(const Array& a, const FactorOptions& options = {});
/// Only the R of qr().
TILECL_API Array qr_triangle(const Array& a);
TILECL_API Svd svd(const Array& a, const FactorOptions& options = {});
TILECL_API Array svdvals(const Array& a);
/// Of a symmetric or Hermitian matrix, from its lower triangle. The least eigenvalue comes first.
TILECL_API Eigensystem eigh(const Array& a);
TILECL_API Array eigvalsh(const Array& a);

// These two run on the host. The results are complex.
TILECL_API Eigensystem eig(const Array& a);
TILECL_API Array eigvals(const Array& a);

/// NumPy's einsum, such as "ij,jk->ik". It multiplies two operands at a time, in an order that keeps the
/// results small.
TILECL_API Array einsum(std::string_view subscripts, const std::vector<Array>& operands);

struct CovarianceOptions {
  std::optional<Array> y{};      ///< Further variables.
  bool rowvar = true;            ///< Each row is a variable; otherwise each column is.
  double ddof = 1;               ///< The divisor is the count less this.
  std::optional<DType> dtype{};  ///< By default float64 or complex128.
};

TILECL_API Array cov(const Array& x, const CovarianceOptions& options = {});
TILECL_API Array corrcoef(const Array& x, const CovarianceOptions& options = {});

}  // namespace tilecl
