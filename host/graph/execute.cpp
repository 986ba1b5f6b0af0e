#include "host/graph/execute.hpp"

#include <algorithm>
#include <numeric>

#include "host/core/shape.hpp"
#include "host/driver/affinity.hpp"
#include "host/driver/fold_pass.hpp"
#include "host/driver/map_pass.hpp"
#include "host/driver/row_pass.hpp"
#include "host/graph/agenda.hpp"
#include "host/graph/epilogue.hpp"
#include "host/graph/packing.hpp"
#include "host/storage/host_items.hpp"

namespace tilecl::detail {
namespace {

using Storages = std::vector<std::shared_ptr<Storage>>;

std::vector<NodeRef> kept_alive(const std::vector<Node*>& nodes) {
  std::vector<NodeRef> refs;
  refs.reserve(nodes.size());
  for (Node* node : nodes) refs.emplace_back(node->shared_from_this());
  return refs;
}

Storages storages_for(const std::vector<Node*>& nodes) {
  Storages storages;
  storages.reserve(nodes.size());
  for (const Node* node : nodes)
    storages.push_back(std::make_shared<Storage>(node->engine, node->dtype, node->size()));
  return storages;
}

void finish_map(Node& node, Expression items, std::vector<Imprint> imprints = {}) {
  if (!imprints.empty()) {
    items.inputs[0].has_imprints = true;
    items.imprints = std::move(imprints);
  }
  node.become_leaf(std::move(items));
  node.round = 0;
}

void finish_maps(const PlannedKernel& kernel, const Storages& targets) {
  for (std::size_t at = 0; at < targets.size(); ++at)
    finish_map(*kernel.stored[at], stored(kernel.stored[at]->shape, targets[at]), kernel.imprints[at]);
}

/// The last of these axes that has several items.
std::size_t lane_axis(const Shape& shape, std::span<const std::size_t> order) {
  return *std::find_if(order.rbegin(), order.rend() - 1, [&](std::size_t axis) { return shape[axis] > 1; });
}

void run_map(Engine& engine, PlannedKernel& kernel) {
  Expression& expression = kernel.expression;
  if (expression.serial) {
    std::vector<std::size_t> order(expression.shape.size());
    std::iota(order.begin(), order.end(), 0);
    pack_lists(kernel.stored[0]->engine, expression, lane_axis(expression.shape, order));
  }
  if (kernel.stored.size() > 1 || expression.serial) {
    const Storages targets = storages_for(kernel.stored);
    map_into(engine, expression, targets, dense_layout(expression.shape));
    return finish_maps(kernel, targets);
  }
  Node& node = *kernel.stored[0];
  Expression items = computed(node.engine, expression);
  if (node.shape.size() < 2 || is_c_order(memory_order(expression), node.shape))
    return finish_map(node, std::move(items), kernel.imprints[0]);
  // Taking the copy's items in the order of a transposed input would be slow.
  const bool keeps_inputs = !node.reads_borrowed && !node.as_written;
  finish_map(node, std::move(items));
  if (keeps_inputs) node.as_written = std::make_shared<Expression>(expression);
}

/// The results' storages, whose items the CPU finishes when they are first read.
Storages folded_on_host(Engine& engine, const PlannedKernel& kernel) {
  Storages results;
  std::vector<PendingStates*> states;
  for (const Node* node : kernel.reduced) {
    const auto result = std::make_shared<PendingResult>(node->as<Reduction>()->reducer, node->size());
    results.push_back(std::make_shared<Storage>(node->engine, node->dtype, node->size(), result));
    states.push_back(&result->states());
  }
  fold_on_host(engine, *kernel.fold, states);
  return results;
}

void run_fold(Engine& engine, PlannedKernel& kernel) {
  Fold& fold = *kernel.fold;
  if (const Reduction& first = *kernel.reduced[0]->as<Reduction>(); fold.expression.serial) {
    Expression items = fold.expression;
    if (fold.form().has_position) items.inputs.pop_back();
    if (pack_lists(kernel.reduced[0]->engine, items, lane_axis(items.shape, first.order)))
      fold = Fold(std::move(items), first.reduced, first.order, fold.reducers, kernel.stored.size());
  }
  fold.targets = storages_for(kernel.stored);
  Storages results;
  if (engine.is_dry()) {
    results = storages_for(kernel.reduced);
  } else if (kernel.kind == PlannedKernel::Kind::fold_on_host) {
    results = folded_on_host(engine, kernel);
  } else {
    results = storages_for(kernel.reduced);
    (kernel.kind == PlannedKernel::Kind::rows ? fold_rows : fold_on_devices)(engine, fold, results);
    if (!fold.reducer(0).is_ordered()) std::ranges::for_each(results, &Storage::keep_on_device);
  }
  // A node's readers come after it, and may be all that keeps it alive.
  for (std::size_t at = 0; at < results.size(); ++at) {
    Node& node = *kernel.reduced[at];
    node.become_leaf(Expression::load(node.shape, {results[at], node.as<Reduction>()->layout}));
  }
  finish_maps(kernel, fold.targets);
}

void run(Engine& engine, PlannedKernel& kernel) {
  if (kernel.kind == PlannedKernel::Kind::none)
    return kernel.stored[0]->become_leaf(std::move(kernel.expression));
  if (kernel.taken_in != nullptr) std::get<Reduction>(kernel.taken_in->definition).was_taken_in = true;
  // One of them may be all that refers to another.
  const std::vector<NodeRef> kept = kept_alive(kernel.stored);
  explained(engine, kernel, [&] { kernel.fold ? run_fold(engine, kernel) : run_map(engine, kernel); });
}

void run_postponed(Node& node) {
  if (node.as<Postponed>()->epilogue) return run_epilogue(node);
  const auto compute = node.as<Postponed>()->compute;
  // The second lock tells the operation's own calls that they are not the user's.
  const Array result = node.engine->locked([&] { return compute(operand_arrays(node)); });
  finish_map(node, settled(*Handles::node(result)));
}

/// While it lives, the devices may build new kernels side by side.
class BuildingAhead {
 public:
  /// An explanation counts each kernel's launches as it is planned.
  explicit BuildingAhead(Engine& engine)
      : devices_(engine.devices().data(),
                 Agenda::of(engine).explanation() == nullptr ? engine.devices().size() : 0) {
    for (const auto& device : devices_) device->begin_building_ahead();
  }
  BuildingAhead(const BuildingAhead&) = delete;
  BuildingAhead& operator=(const BuildingAhead&) = delete;
  ~BuildingAhead() {
    for (const auto& device : devices_) device->end_building_ahead();
  }

  void enqueue_waiting_launches() const {
    for (const auto& device : devices_) device->enqueue_waiting_launches();
  }

 private:
  std::span<const std::unique_ptr<runtime::Device>> devices_;
};

}  // namespace

void run_epilogue(Node& node) {
  const NodeRef operation = node.operands[0];
  const bool may_fuse = is_only_reader(node);
  // Running other nodes may drop the definitions.
  Expression code = *node.as<Postponed>()->epilogue;
  const std::size_t own_input = own_input_of(node);
  if (may_fuse) {
    const auto compute_with = operation->as<Postponed>()->compute_with;
    const std::optional<Array> result =
        node.engine->locked([&] { return compute_with(operand_arrays(*operation), code, own_input); });
    if (result) return finish_map(node, settled(*Handles::node(*result)), code.imprints_of_copy());
  }
  execute(*operation, Goal::dense);
  code.inputs[own_input].storage = operation->as_view()->storage;
  code.inputs[own_input].layout.offset = operation->as_view()->layout.offset;
  finish_map(node, std::move(code));
}

void explained(Engine& engine, const PlannedKernel& kernel, const std::function<void()>& launch) {
  Explanation* explanation = Agenda::of(engine).explanation();
  if (explanation == nullptr) return launch();
  std::vector<Node*> nodes = kernel.stored;
  nodes.insert(nodes.end(), kernel.reduced.begin(), kernel.reduced.end());
  std::set<int> steps = explanation->steps_of(nodes);
  explanation->count_own();
  launch();
  const bool is_rows = kernel.kind == PlannedKernel::Kind::rows;
  explanation->count(is_rows                              ? "rows"
                     : kernel.fold                        ? "fold"
                     : kernel.expression.feedback.empty() ? "map"
                                                          : "repeat",
                     std::move(steps));
}

void execute(Engine& engine, Request request) {
  // A kernel may free the last other reference to a wanted node.
  const std::vector<NodeRef> kept = kept_alive(request.wanted);
  for (const NodeRef& node : kept) {
    if (node->as<Postponed>() != nullptr) run_postponed(*node);
  }
  const PlanLimits limits = limits_of(engine);
  const BuildingAhead building(engine);
  for (;;) {
    std::erase_if(request.wanted, [&](const Node* node) { return has_reached(*node, request.goal); });
    if (request.wanted.empty()) return building.enqueue_waiting_launches();
    PlannedKernel kernel = next_kernel(request, limits);
    try {
      run(engine, kernel);
    } catch (const std::exception&) {
      // What nobody has asked for must not make the rest fail.
      if (!kernel.has_welcome) throw;
      request.welcome.clear();
      continue;
    }
    if (request.goal != Goal::copy || kernel.kind == PlannedKernel::Kind::none) continue;
    for (const Node* copied : kernel.stored) std::erase(request.wanted, copied);
  }
}

void execute_early(Engine& engine, Request request) {
  const std::vector<NodeRef> wanted = kept_alive(request.wanted);
  try {
    guarded([&] { execute(engine, std::move(request)); });
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::cancelled) throw;
    for (const NodeRef& node : wanted) Agenda::of(engine).forget(*node);
  }
}

void execute(Node& node, Goal goal) {
  if (!has_reached(node, goal)) execute(*node.engine, {{&node}, goal, welcome_nodes(*node.engine, false)});
}

std::vector<NodeRef> welcome_nodes(Engine& engine, bool maps) {
  if (engine.ranks() != nullptr || Affinity::current(engine)) return {};
  const Agenda& agenda = Agenda::of(engine);
  std::vector<NodeRef> nodes = agenda.pending();
  if (maps) std::ranges::move(agenda.results(), std::back_inserter(nodes));
  return nodes;
}

Expression settled(Node& node) {
  if (node.is_pending()) execute(node, Goal::view);
  for (;;) {
    Flattened flat = flatten(node);
    if (flat.is_ready()) return std::move(flat.expression);
    if (flat.obstacle != nullptr) {
      execute(*flat.obstacle, Goal::dense);
    } else {
      execute(*node.engine, {std::move(flat.reductions), Goal::view, welcome_nodes(*node.engine, false)});
    }
  }
}

Expression computed(const std::shared_ptr<Engine>& engine, const Expression& expression) {
  auto storage = std::make_shared<Storage>(engine, expression.dtype(), count_items(expression.shape));
  if (turns_large_input(*engine, expression) || rounds_host_scalar(*engine, expression)) {
    map_to_host(*engine, expression, receiver_of(*storage));
  } else {
    map_into(*engine, expression, storage, dense_layout(expression.shape));
  }
  return stored(expression.shape, std::move(storage));
}

}  // namespace tilecl::detail
