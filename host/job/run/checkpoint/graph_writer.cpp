#include "host/job/run/checkpoint/graph_writer.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/graph/agenda.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {

GraphWriter::GraphWriter(Engine& engine, const std::vector<Array>& arrays) {
  std::vector<Node*> nodes(arrays.size());
  std::ranges::transform(arrays, nodes.begin(), [](const Array& x) { return Handles::node(x).get(); });
  nodes = nodes_below(nodes, [](const Node& /*node*/) { return true; });
  // Plans look at the order in which nodes were made, in which operands also precede their readers.
  std::ranges::sort(nodes, {}, &Node::serial);
  for (const Node* node : nodes) nodes_.of(node);

  Json records = list_record(nodes, [&](const Node* node) { return node_record(*node); });
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const std::shared_ptr<Storage> copy = nodes[at]->wrapped_copy.lock();
    if (!storage_numbers_.has(copy.get())) continue;
    used(copy).items = copy->size();
    records[at]["wrapped_copy"] = storage_numbers_.of(copy.get());
  }
  const auto agenda_record = [&](const auto list) {
    Json numbers = Json::array();
    for (const std::weak_ptr<Node>& known : Agenda::of(engine).*list) {
      if (const Node* node = known.lock().get(); nodes_.has(node)) numbers.push_back(nodes_.of(node));
    }
    return numbers;
  };
  Numbering<const runtime::UserSource*> sources;
  const auto user_record = [&](const UserFunction* function) -> Json {
    const auto parameter = [](const auto& one) { return Json::array({one.first, name_of(one.second)}); };
    return {{"source", sources.of(function->source)},
            {"parameters", list_record(function->parameters, parameter)},
            {"body", text_record(function->body)},
            {"type", name_of(function->result)}};
  };
  record_["nodes"] = std::move(records);
  record_["agenda"] = list_record(Agenda::lists(), agenda_record);
  record_["extensions"] =
      list_record(extensions_.keys(), [](const Extension* one) { return extension_record(*one); });
  record_["functions"] = list_record(user_functions_.keys(), user_record);
  record_["sources"] = list_record(sources.keys(), [](const runtime::UserSource* source) -> Json {
    return {{"text", text_record(source->text)},
            {"options", text_record(source->options)},
            {"is_complete", source->is_complete}};
  });
}

Json GraphWriter::node_record(const Node& node) {
  Json record{{"shape", node.shape}, {"type", name_of(node.dtype)}};
  record.update(
      std::visit([&](const auto& definition) { return definition_record(definition); }, node.definition));
  record["operands"] =
      list_record(node.operands, [&](const NodeRef& operand) { return nodes_.of(operand.get()); });
  if (node.as_written) record["as_written"] = definition_record(*node.as_written);
  record["plan"] = {{"fingerprint", node.fingerprint},
                    {"instructions", node.code_size.instructions},
                    {"inputs", node.code_size.inputs},
                    {"height", node.height},
                    {"round", node.round}};
  if (const Input* view = node.as_view();
      view != nullptr && node.size() == view->storage->size() && is_dense(view->layout, node.shape))
    used(view->storage).shape = node.shape;
  return record;
}

Json GraphWriter::definition_record(const Expression& expression) {
  const auto instruction_record = [&](const Instruction& step) {
    using enum Instruction::Op;
    const char* kind = step.op == load       ? "load"
                       : step.op == constant ? "constant"
                       : step.op == cast     ? "cast"
                                             : "call";
    return Json::array({kind, name_of(step.dtype), step.from, function_record(step.function)});
  };
  const auto imprint_record = [](const Imprint& imprint) {
    return Json::array({layout_record(imprint.layout), imprint.item_bytes});
  };
  return {{"kind", "code"},
          {"inputs", list_record(expression.inputs,
                                 [&](const Input& input) { return input_record(input, expression.shape); })},
          {"constants",
           list_record(expression.constants, [&](const Constant& one) { return constant_record(one); })},
          {"code", list_record(expression.code, instruction_record)},
          {"imprints", list_record(expression.imprints, imprint_record)}};
}

Json GraphWriter::definition_record(const Apply& apply) {
  const auto argument_record = [&](const Apply::Argument& argument) {
    return Json::array(
        {name_of(argument.dtype), argument.constant ? constant_record(*argument.constant) : Json()});
  };
  return {{"kind", "apply"},
          {"function", function_record(apply.function)},
          {"arguments", list_record(apply.arguments, argument_record)}};
}

Json GraphWriter::definition_record(const View& view) {
  return {{"kind", "view"}, {"axes", list_record(view.axes, layout_record)}};
}

Json GraphWriter::definition_record(const Reshape& /*reshape*/) { return {{"kind", "reshape"}}; }

Json GraphWriter::definition_record(const Unroll& unroll) {
  return {{"kind", "unroll"}, {"reduced", unroll.reduced}, {"function", function_record(unroll.combine)}};
}

Json GraphWriter::definition_record(const Reduction& reduction) {
  return {{"kind", "reduction"},
          {"reduced", reduction.reduced},
          {"order", reduction.order},
          {"reducer", reduction.reducer.name},
          {"switches", reduction.reducer.switch_bits},
          {"ddof", number_record(reduction.reducer.ddof)},
          {"layout", layout_record(reduction.layout)},
          {"is_serial", reduction.is_serial},
          {"was_taken_in", reduction.was_taken_in}};
}

Json GraphWriter::definition_record(const Postponed& postponed) {
  Json record{{"kind", "postponed"},
              {"name", postponed.name},
              {"settings", postponed.settings},
              {"views", postponed.views}};
  if (postponed.epilogue) record["epilogue"] = definition_record(*postponed.epilogue);
  if (postponed.placeholder) {
    used(postponed.placeholder).is_placeholder = true;
    record["placeholder"] = storage_numbers_.of(postponed.placeholder.get());
  }
  return record;
}

Json GraphWriter::input_record(const Input& input, const Shape& shape) {
  Json record{{"layout", layout_record(input.layout)}, {"has_imprints", input.has_imprints}};
  if (!input.storage) return record;
  const std::int64_t reach = input.extension ? input.storage->size()
                             : count_items(shape) == 0
                                 ? 0
                                 : span_of(input.layout, {Shape(shape.size()), shape}).high + 1;
  UsedStorage& use = used(input.storage);
  use.items = std::clamp(reach, use.items, input.storage->size());
  record["storage"] = storage_numbers_.of(input.storage.get());
  if (input.extension) record["extension"] = extensions_.of(input.extension.get());
  return record;
}

Json GraphWriter::constant_record(const Constant& constant) {
  return Json::array({scalar_record(constant.value), origins_.of(constant.origin)});
}

Json GraphWriter::function_record(const Function* function) {
  if (function == nullptr) return {};
  return function->user != nullptr ? Json(user_functions_.of(function->user)) : Json(function->name);
}

UsedStorage& GraphWriter::used(const std::shared_ptr<Storage>& storage) {
  const std::size_t number = storage_numbers_.of(storage.get());
  if (number == storages_.size()) storages_.push_back({storage});
  return storages_[number];
}

}  // namespace tilecl::detail
