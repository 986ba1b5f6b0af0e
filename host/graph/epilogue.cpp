#include "host/graph/epilogue.hpp"

#include <algorithm>

#include "host/codegen/item_functions.hpp"
#include "host/graph/flatten.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {

Node* open_operation(Node& node) {
  const auto* postponed = node.as<Postponed>();
  if (postponed == nullptr) return nullptr;
  if (postponed->epilogue) return open_operation(*node.operands[0]);
  return postponed->compute_with ? &node : nullptr;
}

Expression epilogue_code(Node& node) {
  auto& postponed = std::get<Postponed>(node.definition);
  if (postponed.epilogue) return *postponed.epilogue;
  if (!postponed.placeholder)
    postponed.placeholder =
        std::make_shared<Storage>(node.engine, node.dtype, node.size(), Storage::Placeholder{});
  return stored(node.shape, postponed.placeholder);
}

std::shared_ptr<Node> as_epilogue(Node& applied, Node& operation) {
  // Another operand may have needed its result meanwhile.
  if (!operation.is_pending()) return nullptr;
  Flattened flat = flatten(applied);
  if (!flat.is_ready() || applied.reads_borrowed || !suits_fused_code(flat.expression)) return nullptr;
  Postponed epilogue{.epilogue = std::make_shared<Expression>(std::move(flat.expression)),
                     .placeholder = operation.as<Postponed>()->placeholder};
  return std::make_shared<Node>(applied.engine, applied.shape, applied.dtype, std::move(epilogue),
                                std::vector{NodeRef(operation.shared_from_this())});
}

std::size_t own_input_of(const Node& epilogue) {
  const Postponed& definition = *epilogue.as<Postponed>();
  const std::vector<Input>& inputs = definition.epilogue->inputs;
  return std::ranges::find(inputs, definition.placeholder, &Input::storage) - inputs.begin();
}

bool is_only_reader(const Node& epilogue) {
  const Node& operation = *epilogue.operands[0];
  // Each epilogue refers to the placeholder twice, and the operation once.
  return operation.is_pending() && !operation.is_held() &&
         operation.as<Postponed>()->placeholder.use_count() == 3;
}

}  // namespace tilecl::detail
