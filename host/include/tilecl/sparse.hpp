#pragma once

#include <tilecl/array.hpp>

namespace tilecl {
namespace detail {
struct Csr;
}

/// A matrix of any size in compressed rows, as SciPy's csr_array. It never changes, and copying it is cheap.
class TILECL_API Sparse {
 public:
  const Shape& shape() const;
  DType dtype() const;

  /// The stored entries, row by row and in the order of their columns.
  Array data() const;
  // These two are int32 where that fits, else int64.
  /// Each entry's column.
  Array indices() const;
  /// Each row's first entry, and last their count.
  Array indptr() const;

 private:
  friend struct detail::Csr;
  explicit Sparse(std::shared_ptr<const detail::Csr> content) : content_(std::move(content)) {}

  std::shared_ptr<const detail::Csr> content_;
};

/// From triplets in any order. Those of one position are summed.
TILECL_API Sparse sparse(const Array& values, const Array& rows, const Array& columns, const Shape& shape);
TILECL_API Array todense(const Sparse& a);
TILECL_API Sparse astype(const Sparse& a, DType dtype);
/// It is computed once, and kept for as long as `a`.
TILECL_API Sparse transpose(const Sparse& a);

// With a dense vector or matrix.
TILECL_API Array matmul(const Sparse& a, const Array& x);
TILECL_API Array matmul(const Array& x, const Sparse& a);

// Entries that come to 0 are dropped from these four. `*` multiplies entry by entry, as for SciPy's
// csr_array.
TILECL_API Sparse operator+(const Sparse& a, const Sparse& b);
TILECL_API Sparse operator-(const Sparse& a, const Sparse& b);
TILECL_API Sparse operator*(const Sparse& a, const Sparse& b);
TILECL_API Sparse matmul(const Sparse& a, const Sparse& b);
/// Scales the entries, by a number or by an array that broadcasts to the matrix.
TILECL_API Sparse operator*(const Sparse& a, const Operand& factor);

/// The reverse Cuthill-McKee order of a square matrix, which brings its entries near the diagonal.
TILECL_API Array rcm(const Sparse& a);
/// a[order][:, order]
TILECL_API Sparse permute(const Sparse& a, const Array& order);

}  // namespace tilecl
