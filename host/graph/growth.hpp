#pragma once

#include "host/graph/node.hpp"

// Adds nodes to the graph, and cuts it where it grows too large. Call these under the engine's lock.
namespace tilecl::detail {

/// A reference to an operand, which has run if it was postponed.
NodeRef ref_to(const Array& operand);

/// Takes in an element-wise node, which one kernel can then compute.
Array add_lazy(std::shared_ptr<Node> node);

/// Takes in a reduction or a postponed operation. It runs at once unless `may_wait`.
Array add_pending(std::shared_ptr<Node> node, bool may_wait);

/// Call it before a kernel computes a lazy array for its own use. If that would compute the earlier passes of
/// a program's loop again, with a new kernel for each length of that history, it stores the loop's variables.
void cut_loop_before_reading(Node& operand);

/// Evaluates an array that is to be loaded in another way, as by a roll. In a program's loop that does so in
/// each pass, the other variables are stored by the same kernel, and their scalars stay on the device.
void store_with_its_loop(Node& node);

}  // namespace tilecl::detail
