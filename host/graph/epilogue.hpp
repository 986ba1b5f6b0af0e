#pragma once

#include "host/graph/node.hpp"

// An epilogue is element-wise code on the result of a postponed operation that can run such code as it stores
// its items. It is a postponed node too, whose one operand is that operation.
namespace tilecl::detail {

/// The operation that the node is, or is an epilogue of, if that still waits and takes epilogues.
Node* open_operation(Node& node);

/// The items of such a node, as code that reads the operation's placeholder.
Expression epilogue_code(Node& node);

/// The waiting node for the items of `applied`, whose graph reads the operation's placeholder. It is null
/// unless its code suits an epilogue.
std::shared_ptr<Node> as_epilogue(Node& applied, Node& operation);

/// The input of its code that is the operation's result.
std::size_t own_input_of(const Node& epilogue);

/// Whether the operation still waits, and nothing else can read its result.
bool is_only_reader(const Node& epilogue);

}  // namespace tilecl::detail
