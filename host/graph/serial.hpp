#pragma once

#include "host/engine/memory_plan.hpp"
#include "host/graph/flatten.hpp"

// Reductions that each output runs by itself, since the outputs share the items that they read.
namespace tilecl::detail {

/// The order in which to take the axes of these items, if their reduction is such a one: over a sliding
/// window, or over the last axis of all pairs of two lists. The reduced axes come last.
std::optional<std::vector<std::size_t>> serial_order(const Expression& items,
                                                     const std::vector<bool>& reduced, const Reducer& reducer,
                                                     const MemoryPlan& memory);

/// The expression with a serial reduction in place of its load of that one's placeholder. `items` are what
/// that reduces. There is none if it does not load each result once, or if one kernel cannot hold both.
std::optional<Expression> with_serial(const Expression& expression, const Node& reduction,
                                      const Expression& items);

/// Whether the serial reduction's inputs are windows that overlap.
bool slides(const Expression& expression);

}  // namespace tilecl::detail
