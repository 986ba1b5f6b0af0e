#pragma once

#include <vector>

#include "host/graph/node.hpp"
#include "host/storage/pending_result.hpp"

namespace tilecl::detail {

/// The driver's fold pass: tiles that share an output merge their states, in tile order. The marked axes
/// disappear from the result. It returns once the work is enqueued.
Array fold(const Array& x, const std::vector<bool>& reduced, const Reducer& reducer);

/// Reduces all of x into the one output of `states`, after whatever that holds.
void fold_into(const Array& x, const Reducer& reducer, PendingStates& states);

}  // namespace tilecl::detail
