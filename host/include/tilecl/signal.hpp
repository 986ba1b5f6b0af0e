#pragma once

#include <tilecl/array.hpp>

// Recursive filters, as in scipy.signal. They read their coefficients on the host.
namespace tilecl {

struct FilterOptions {
  int axis = -1;
  std::optional<Array> state{};  ///< SciPy's zi; by default 0.
};

struct Filtered {
  Array signal;
  Array state;  ///< SciPy's zf, with which a later call goes on.
};

/// The y with a[0] * y[n] + a[1] * y[n - 1] + ... = b[0] * x[n] + b[1] * x[n - 1] + ...
TILECL_API Filtered lfilter(const Array& b, const Array& a, const Array& x,
                            const FilterOptions& options = {});
/// A cascade of such filters. Each row of `sections` holds b[0], b[1], b[2], 1, a[1] and a[2].
TILECL_API Filtered sosfilt(const Array& sections, const Array& x, const FilterOptions& options = {});

}  // namespace tilecl
