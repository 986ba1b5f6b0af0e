#pragma once

#include <map>
#include <tilecl/sparse.hpp>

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

  Array row_lengths() const;
  Array rows_of_entries() const;
};

/// They are made once for each size. Call it under the engine's lock.
const std::vector<Band>& bands_of(const Csr& a, BandSize size);

}  // namespace tilecl::detail
