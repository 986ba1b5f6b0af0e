#pragma once

#include <tilecl/order.hpp>

#include "host/ops/elementwise/wide_integers.hpp"

// Searches between integers and real numbers, with neither rounded.

namespace tilecl::detail {

Array search_sorted(const Array& sorted, const Split& values, Side side);
Array search_sorted(const Split& sorted, const Array& values, Side side);
Array is_in(const Array& x, const Split& candidates);
Array is_in(const Split& x, const Array& candidates);
Array intersection(const Array& a, const Split& b);

}  // namespace tilecl::detail
