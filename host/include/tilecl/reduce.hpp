#pragma once

#include <tilecl/array.hpp>

// NumPy's reductions. Each runs when its result is needed, fused with the expression that it reduces and with
// other reductions of the same items; see docs/fusion.md.
namespace tilecl {

struct ReduceOptions {
  Axes axis{};
  bool keepdims = false;
  /// For sum() and mean() alone. The sum is the correctly rounded one of the items, on any device.
  bool exact = false;
};

struct SpreadOptions {
  Axes axis{};
  bool keepdims = false;
  double ddof = 0;  ///< The divisor is the count less this.
};

TILECL_API Array sum(const Array& x, const ReduceOptions& options = {});
TILECL_API Array prod(const Array& x, const ReduceOptions& options = {});
TILECL_API Array min(const Array& x, const ReduceOptions& options = {});
TILECL_API Array max(const Array& x, const ReduceOptions& options = {});
/// The largest item less the smallest, in x's type, so signed integers may wrap. It refuses bool and complex.
TILECL_API Array ptp(const Array& x, const ReduceOptions& options = {});
TILECL_API Array any(const Array& x, const ReduceOptions& options = {});
TILECL_API Array all(const Array& x, const ReduceOptions& options = {});
TILECL_API Array count_nonzero(const Array& x, const ReduceOptions& options = {});
TILECL_API Array mean(const Array& x, const ReduceOptions& options = {});
TILECL_API Array var(const Array& x, const SpreadOptions& options = {});
/// NumPy's std, which is no name for a function in C++.
TILECL_API Array stddev(const Array& x, const SpreadOptions& options = {});
/// The biased sample skewness, as SciPy's.
TILECL_API Array skew(const Array& x, const ReduceOptions& options = {});
/// The Euclidean length, with no overflow where the result fits.
TILECL_API Array norm(const Array& x, const ReduceOptions& options = {});

// The first of equals. With several axes, the position counts through them in C order.
TILECL_API Array argmin(const Array& x, const ReduceOptions& options = {});
TILECL_API Array argmax(const Array& x, const ReduceOptions& options = {});

TILECL_API Array nansum(const Array& x, const ReduceOptions& options = {});
TILECL_API Array nanmean(const Array& x, const ReduceOptions& options = {});
TILECL_API Array nanmin(const Array& x, const ReduceOptions& options = {});
TILECL_API Array nanmax(const Array& x, const ReduceOptions& options = {});
TILECL_API Array nanvar(const Array& x, const SpreadOptions& options = {});
TILECL_API Array nanstd(const Array& x, const SpreadOptions& options = {});

/// Sums over a's last axis and b's last but one, or only one. With a scalar, it multiplies.
TILECL_API Array dot(const Array& a, const Array& b);
/// The same with exact sums, of the products as `*` rounds them.
TILECL_API Array exact_dot(const Array& a, const Array& b);

}  // namespace tilecl
