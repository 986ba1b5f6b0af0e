#pragma once

#include <tilecl/order.hpp>

#include "host/ops/call/builtin.hpp"

namespace tilecl::detail {

/// As searchsorted(), for a call's values. Without fp64, lists of floats meet integers unrounded.
Array search_values(const Call& call, const Value& sorted, const Value& values, Side side);

}  // namespace tilecl::detail
