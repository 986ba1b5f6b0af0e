#pragma once

#include "host/graph/kernel_draft.hpp"

// Decides which nodes share a kernel. It looks at the graph and at limits, never at a device, free memory or
// time.
namespace tilecl::detail {

/// Whether the items lie in C order in a storage of tilecl's own.
bool is_own_run(const Expression& expression);
bool has_reached(const Node& node, Goal goal);

struct Request {
  std::vector<Node*> wanted{};
  Goal goal = Goal::view;
  /// Nodes to compute too, if a kernel that runs anyway does much of their work. Operands come first.
  std::vector<NodeRef> welcome{};
  /// Whether the host may read the results of reductions that the caller holds, and should finish them.
  bool host_reads = true;
};

PlanLimits limits_of(const Engine& engine);

/// The first kernel on the way to the wanted nodes, none of which has reached its goal. The graph changes
/// when it has run, so ask again then.
PlannedKernel next_kernel(const Request& request, const PlanLimits& limits);

}  // namespace tilecl::detail
