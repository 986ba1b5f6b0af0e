#pragma once

#include <vector>

#include "host/array/node.hpp"
#include "host/array/pending_result.hpp"

namespace tilecl::detail {

/// The axes from the one with the longest strides in memory to the one with the shortest.
std::vector<std::size_t> memory_order(const Expression& expression);

/// Counts through the chosen axes, taken in `order`, and stands still along the others.
Layout counting(const Shape& shape, const std::vector<std::size_t>& order, const std::vector<bool>& reduced,
                bool chosen);

/// The driver's fold pass: tiles that share an output merge their states, in tile order. The marked axes
/// disappear from the result. It returns once the work is enqueued.
Array fold(const Array& x, const std::vector<bool>& reduced, const Reducer& reducer);

/// Reduces all of x into the one output of `states`, after whatever that holds.
void fold_into(const Array& x, const Reducer& reducer, PendingStates& states);

}  // namespace tilecl::detail
