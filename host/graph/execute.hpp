#pragma once

#include "host/graph/planner.hpp"

// Runs the planner's kernels, and turns their nodes into leaves. Call these under the engine's lock.
namespace tilecl::detail {

/// Brings the wanted nodes to their goal. It returns once the work is enqueued.
void execute(Engine& engine, Request request);
void execute(Node& node, Goal goal);
/// The same for pending nodes that nobody is reading. If one fails, only whoever reads it gets the error.
void execute_early(Engine& engine, Request request);

/// Makes a leaf of an epilogue: a stored one if its operation can run its code, and else a lazy one.
void run_epilogue(Node& node);

/// Calls `launch`, and notes its launches as the kernel's if the job is being explained.
void explained(Engine& engine, const PlannedKernel& kernel, const std::function<void()>& launch);

/// The pending reductions on the thread's agenda, and with `maps` the lazy results too.
std::vector<NodeRef> welcome_nodes(Engine& engine, bool maps);

/// The node's code, once the reductions that it reads have run.
Expression settled(Node& node);

/// The same items in a new storage.
Expression computed(const std::shared_ptr<Engine>& engine, const Expression& expression);

}  // namespace tilecl::detail
