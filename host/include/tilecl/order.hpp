#pragma once

#include <tilecl/reduce.hpp>
#include <utility>

// Sorts are stable, put NaN last in either direction, and treat -0 and +0 as equal. None takes complex
// numbers.
namespace tilecl {

struct SortOptions {
  std::optional<int> axis = -1;  ///< Without one, x is taken as a line.
  bool descending = false;
};

TILECL_API Array sort(const Array& x, const SortOptions& options = {});
TILECL_API Array argsort(const Array& x, const SortOptions& options = {});
/// The sorted keys, and the values in the same order. A line of keys may have a row of values for each.
TILECL_API std::pair<Array, Array> sort_by_key(const Array& keys, const Array& values,
                                               const SortOptions& options = {});
/// Sorts each segment of a line, and leaves what lies outside them all.
TILECL_API Array segment_sort(const Array& x, const Array& offsets, bool descending = false);

struct TopOptions {
  int axis = -1;
  bool largest = true;
};

/// The first k items of a sort along the axis, which is descending for the largest, and their positions.
TILECL_API std::pair<Array, Array> top_k(const Array& x, std::int64_t k, const TopOptions& options = {});

enum class Side { left, right };

/// Where each value would go in a sorted line.
TILECL_API Array searchsorted(const Array& sorted, const Operand& values, Side side = Side::left);

/// The distinct items, sorted, with at most one NaN.
TILECL_API Array unique(const Array& x);
/// The distinct items and their counts. As in NumPy, each NaN stands alone here.
TILECL_API std::pair<Array, Array> unique_counts(const Array& x);
TILECL_API Array isin(const Array& x, const Array& candidates);
TILECL_API Array intersect1d(const Array& a, const Array& b);

TILECL_API Array median(const Array& x, const ReduceOptions& options = {});
/// Interpolates linearly. The axes of `q` come first in the result.
TILECL_API Array quantile(const Array& x, const Operand& q, const ReduceOptions& options = {});

}  // namespace tilecl
