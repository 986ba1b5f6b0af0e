#pragma once

#include <tilecl/signal.hpp>

#include "host/ops/signal/cascade.hpp"

namespace tilecl::detail {

/// Filters each row of a matrix of floats or complex numbers. The states have its type, and a row for each of
/// its rows.
Filtered filtered_rows(const Cascade& cascade, const Array& rows, const Array& states);

}  // namespace tilecl::detail
