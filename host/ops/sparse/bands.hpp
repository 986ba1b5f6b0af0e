#pragma once

#include <tilecl/array.hpp>

// Cuts a sparse matrix into parts of equal work, however long its rows are. Entry e of row r has the step
// e + r, and a row closes on the step after its last entry.
namespace tilecl::detail {

struct BandSize {
  std::int64_t share;  ///< The steps of a span, which one group or work-item takes.
  std::int64_t spans;  ///< In a band, which one launch takes.

  auto operator<=>(const BandSize&) const = default;
};

/// Its last row is the next band's first.
struct Band {
  std::int64_t first_row;
  std::int64_t rows;
  std::int64_t first_entry;
  std::int64_t entries;
  /// For each span, the row that it leaves open, as a uint32 within the band. The last span leaves none, and
  /// has `rows`.
  Array open_rows;
  /// All its entries lie in the columns from the first up to the end.
  std::int64_t first_column;
  std::int64_t end_column;
};

/// The matrix has `rows` rows, and these CSR arrays.
std::vector<Band> cut_into_bands(std::int64_t rows, const Array& indptr, const Array& indices, BandSize size);

}  // namespace tilecl::detail
