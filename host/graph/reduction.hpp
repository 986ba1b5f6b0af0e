#pragma once

#include "host/graph/node.hpp"
#include "host/storage/pending_result.hpp"

// The nodes that wait until they are needed.
namespace tilecl::detail {

/// The reduction of the marked axes, which disappear from the result or, with `keepdims`, stay with one item.
/// An equal one that is still alive is shared. A user's operator runs at the call.
Array fold(const Array& x, const std::vector<bool>& reduced, const Reducer& reducer, bool keepdims = false);

/// The one of the marked axes that is better reduced alone first: some inputs are transposed against others,
/// and only a fold of columns takes both in squares.
std::optional<std::size_t> axis_to_fold_first(const Array& x, const std::vector<bool>& reduced);

/// Reduces all of x into the one output of `states`, after whatever that holds. It runs at the call.
void fold_into(const Array& x, const Reducer& reducer, PendingStates& states);

/// The array that the operation gives for the operands, which has to have that shape and type, and cannot
/// fail on their values.
Array postponed(const std::vector<Array>& operands, const Shape& shape, DType dtype, Postponed operation);

}  // namespace tilecl::detail
