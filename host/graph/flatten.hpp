#pragma once

#include "host/graph/node.hpp"

namespace tilecl::detail {

/// The graph below a node as the code of one kernel.
struct Flattened {
  Expression expression;
  std::vector<Node*> reductions{};  ///< Those that have yet to run. The expression reads their placeholders.
  /// If no kernel can hold the graph, a node to store in C order first. The expression then means nothing.
  Node* obstacle = nullptr;

  bool is_ready() const { return reductions.empty() && obstacle == nullptr; }
};

/// It computes nothing. Call it under the engine's lock, and not for a postponed node.
Flattened flatten(Node& node);
/// The same for the operand of a reduction, in which arrays have the layouts that they were written with.
Flattened flatten_as_written(Node& node);

/// The load of a reduction's placeholder.
Expression placeholder_of(Node& reduction);

/// The operand whose evaluation shortens the node's code most, if any can.
Node* heaviest_operand(const Node& node);

}  // namespace tilecl::detail
