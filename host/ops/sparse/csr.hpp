#pragma once

#include <map>
#include <tilecl/sparse.hpp>

#include "host/graph/inference.hpp"
#include "host/ops/sparse/bands.hpp"

namespace tilecl::detail {

/// What a Sparse refers to. In a dry run the count of entries is unknown, and `data` and `indices` are empty.
struct Csr {
  Shape shape;
  Array data;
  Array indices;
  Array indptr;
  // Kept for later calls, under the engine's lock.
  mutable std::optional<Sparse> transposed{};
  mutable std::map<BandSize, std::vector<Band>> bands{};

  static const Csr& of(const Sparse& a) { return *a.content_; }
  /// Evaluates the arrays, with the narrowest indexes that fit.
  static Sparse make(const Shape& shape, const Array& data, const Array& indices, const Array& indptr);

  /// The same positions with other values.
  Sparse with_data(const Array& values) const;
  Array row_lengths() const;
  Array rows_of_entries() const;
};

void check_sparse_shape(std::string_view function, const Shape& shape);
Sparse without_entries(const Context& context, const Shape& shape, DType dtype);
/// The triplets are known to lie within the shape.
Sparse from_triplets(const Array& values, const Array& rows, const Array& columns, const Shape& shape);
Sparse take_rows(const Csr& a, const Array& order);

/// As inferred(), for a matrix whose count of entries only `compute` can tell.
template <class Compute>
Sparse inferred_matrix(const Context& context, const Shape& shape, DType dtype, Compute compute) {
  const std::optional<Sparse> matrix = computed_if_possible(*engine_of(context), compute);
  return matrix ? *matrix : without_entries(context, shape, dtype);
}

/// They are made once for each size. Call it under the engine's lock.
const std::vector<Band>& bands_of(const Csr& a, BandSize size);

}  // namespace tilecl::detail
