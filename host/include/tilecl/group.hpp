#pragma once

#include <tilecl/array.hpp>
#include <utility>

// Counts and sums by bin or by segment.
namespace tilecl {

/// As NumPy's: each bin holds its lower edge, and the last its upper edge too.
struct Bins {
  std::int64_t count = 10;
  std::optional<std::pair<double, double>> range{};  ///< By default, from the least item to the largest.
  std::vector<Number> edges{};                       ///< If given, they replace the other two.
};

struct HistogramOptions {
  std::optional<Array> weights{};
  bool density = false;
};

struct Histogram {
  Array counts;
  Array edges;
};

struct Histogram2d {
  Array counts;  ///< In floating point, as NumPy's are.
  Array x_edges;
  Array y_edges;
};

TILECL_API Histogram histogram(const Array& x, const Bins& bins = {}, const HistogramOptions& options = {});
TILECL_API Histogram2d histogram2d(const Array& x, const Array& y, const Bins& x_bins = {},
                                   const Bins& y_bins = {}, const HistogramOptions& options = {});

struct BincountOptions {
  std::optional<Array> weights{};  ///< One for each id, or a row for each.
  std::int64_t minlength = 0;
  std::optional<DType> dtype{};  ///< By default int64, or with weights float64.
};

TILECL_API Array bincount(const Array& ids, const BincountOptions& options = {});

// Segment s holds the rows of x from offsets[s] up to offsets[s + 1]. An empty one gives the identity, or NaN
// for a mean.
TILECL_API Array segment_sum(const Array& x, const Array& offsets);
TILECL_API Array segment_min(const Array& x, const Array& offsets);
TILECL_API Array segment_max(const Array& x, const Array& offsets);
TILECL_API Array segment_mean(const Array& x, const Array& offsets);

}  // namespace tilecl
