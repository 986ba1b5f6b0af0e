#pragma once

#include "host/graph/node.hpp"

// Estimates of how much a solver magnifies its rounding errors, from the factors that it has made. Each is
// taken after scaling, since a matrix loses no digits merely because its columns differ in scale.

namespace tilecl::detail {

/// From this estimate of a relative error on, an answer may have no right digit.
inline constexpr double doubtful_error = 0.1;

double epsilon_of(DType dtype);
/// What is smaller than this share of the terms that gave it is taken for their rounding errors.
double noise_share(DType dtype);

/// Right-hand sides that lie in no special direction, and are the same in every run. A singular matrix
/// magnifies them without bound.
Array probes(const Context& context, std::int64_t side, std::int64_t count, DType dtype);

/// The sum of each row's absolute values, with the axes kept.
Array row_sizes_of(const Array& matrices);
/// Divides by the power of two that is next above `sizes`, which rounds nothing. A right-hand side is then no
/// larger than its solution, and cannot overflow unless that does.
Array equilibrated(const Array& x, const Array& sizes);
/// The inverse of that.
Array rescaled(const Array& x, const Array& sizes);
/// Those that the two use, which are in no table.
std::vector<const Function*> scaling_functions();

/// Terms whose sum over a matrix is the square of its solutions' estimated relative error. It takes a flat
/// stack of LU factors, and the lengths of the inverses' rows, which the solutions for probes estimate.
Array squared_lu_errors(const Array& factors, const Array& inverse_rows);
/// Whether each pivot of LU factors is no larger than the rounding of the terms that it came from.
Array lost_lu_pivots(const Array& factors);

/// Whether the pivots alone show that no matrix of a flat stack is nearly singular. Those of small ones
/// mostly do.
bool are_clearly_definite(const Array& matrices, const Array& factors);
/// The estimated relative error of each pivot of Cholesky's factors.
Array cholesky_errors(const Array& matrices, const Array& factors, runtime::Device& device);

/// For each column of a triangle, the condition number of its dependence on those before it.
Array column_conditions(const Array& triangle, const Array& inverse);
/// No less than any of them, or NaN. It takes fewer launches, but may overflow.
double condition_bound(const Array& triangle, const Array& inverse);

}  // namespace tilecl::detail
