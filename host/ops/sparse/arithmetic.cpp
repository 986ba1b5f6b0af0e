#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/order.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/scan.hpp>
#include <tilecl/select.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/graph/views.hpp"
#include "host/ops/sparse/csr.hpp"

// Sums and products of sparse matrices, by way of their triplets.
namespace tilecl {

using namespace detail;

namespace {

Sparse without_zeros(const Sparse& a) {
  const Array is_kept = (a.data() != 0).eval();
  const Array data = a.data()[is_kept];
  if (data.size() == is_kept.size()) return a;
  return Csr::make(a.shape(), data, a.indices()[is_kept], pad(cumsum(is_kept), {{1, 0}})[a.indptr()]);
}

/// As SciPy does, it drops the entries that come to 0.
template <class Compute>
Sparse combined_matrices(std::string_view symbol, const Sparse& a, const Sparse& b, const Shape& shape,
                         bool fit, Compute compute) {
  check_engine(symbol, b.data(), engine_of(a.data()));
  if (!fit)
    refuse("'{}' does not take sparse matrices of the shapes {} and {}", symbol, shape_text(a.shape()),
           shape_text(b.shape()));
  check_sparse_shape(symbol, shape);
  const DType dtype = engine_of(a.data())->precision().by_default(promote(a.dtype(), b.dtype()));
  return inferred_matrix(a.data().context(), shape, dtype,
                         [&] { return without_zeros(compute(Csr::of(a), Csr::of(b))); });
}

}  // namespace

Sparse operator+(const Sparse& a, const Sparse& b) {
  return combined_matrices(
      "+", a, b, a.shape(), a.shape() == b.shape(), [](const Csr& one, const Csr& other) {
        return from_triplets(concatenate({one.data, other.data}),
                             concatenate({one.rows_of_entries(), other.rows_of_entries()}),
                             concatenate({one.indices, other.indices}), one.shape);
      });
}

Sparse operator-(const Sparse& a, const Sparse& b) {
  const DType dtype = engine_of(a.data())->precision().by_default(promote(a.dtype(), b.dtype()));
  return a + Csr::of(b).with_data(-cast(b.data(), dtype));
}

Sparse operator*(const Sparse& a, const Sparse& b) {
  return combined_matrices(
      "*", a, b, a.shape(), a.shape() == b.shape(), [](const Csr& one, const Csr& other) {
        const auto positions = [](const Csr& x) {
          return (cast(x.rows_of_entries(), DType::int64) * x.shape[1] + x.indices).eval();
        };
        // The entry after the last matches nothing.
        const Array theirs = pad(positions(other), {{0, 1}}, {.value = INT64_MAX});
        const Array own = positions(one);
        const Array matches = searchsorted(theirs, own);
        return one.with_data(
            where(theirs[matches] == own, one.data * pad(other.data, {{0, 1}})[matches], false));
      });
}

Sparse operator*(const Sparse& a, const Operand& factor) {
  const Csr& csr = Csr::of(a);
  if (factor.array() == nullptr || factor.array()->ndim() == 0) return csr.with_data(csr.data * factor);
  const Array factors = broadcast_to("'*'", *factor.array(), a.shape());
  return inferred_matrix(factors.context(), a.shape(),
                         (csr.data * zeros(factors.context(), {}, factors.dtype())).dtype(), [&] {
                           return csr.with_data(csr.data * factors[{csr.rows_of_entries(), csr.indices}]);
                         });
}

Sparse matmul(const Sparse& a, const Sparse& b) {
  if (const DType dtype = promote(a.dtype(), b.dtype()); is_half(dtype))
    return astype(matmul(astype(a, DType::float32), b), dtype);
  const Shape shape{a.shape()[0], b.shape()[1]};
  return combined_matrices("@", a, b, shape, a.shape()[1] == b.shape()[0],
                           [&](const Csr& left, const Csr& right) {
                             // Each entry of the left scales a row of the right.
                             const Sparse scaled = take_rows(right, left.indices);
                             const Array sources = Csr::of(scaled).rows_of_entries();
                             return from_triplets(left.data[sources] * scaled.data(),
                                                  left.rows_of_entries()[sources], scaled.indices(), shape);
                           });
}

}  // namespace tilecl
