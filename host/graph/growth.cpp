#include "host/graph/growth.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "host/driver/affinity.hpp"
#include "host/graph/agenda.hpp"
#include "host/graph/execute.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

/// It bounds the recursion in flattening and in destructors.
constexpr int greatest_height = 192;

bool is_lazy(const Node& node) { return !node.is_simple() && !node.is_pending(); }

std::vector<Node*> nodes_below(Node& root, const std::function<bool(const Node&)>& descends) {
  return detail::nodes_below(std::array{&root}, descends);
}

/// The lazy arrays among the nodes that the caller holds and that are worth storing, the oldest first.
std::vector<Node*> held_among(std::vector<Node*> nodes, const std::function<bool(const Node&)>& is_worth) {
  std::erase_if(nodes, [&](const Node* node) {
    return !is_lazy(*node) || node->as<View>() != nullptr || !node->is_held() || !is_worth(*node);
  });
  std::ranges::sort(nodes, {}, &Node::serial);
  return nodes;
}

bool is_operand_of(const Node& root, const Node* node) {
  return std::ranges::count(root.operands, node, &NodeRef::get) > 0;
}

/// The nodes below the root, and those below the caller's results that share work with it.
std::vector<Node*> nodes_around(Node& root) {
  std::vector<Node*> nodes = nodes_below(root, is_lazy);
  std::set<const Node*> known(nodes.begin(), nodes.end());
  for (const NodeRef& result : Agenda::of(*root.engine).results()) {
    const std::vector<Node*> below = nodes_below(*result, is_lazy);
    if (std::ranges::none_of(below, [&](const Node* node) { return is_lazy(*node) && known.contains(node); }))
      continue;
    std::ranges::copy_if(below, std::back_inserter(nodes),
                         [&](const Node* node) { return known.insert(node).second; });
  }
  return nodes;
}

/// Stores those of the held arrays that are a loop's variables: the oldest, and each that reads the loop's
/// past other than through those before it. The rest are temporaries.
void store_variables(const std::vector<Node*>& held) {
  Request request{{held[0]}, Goal::view, welcome_nodes(*held[0]->engine, false), false};
  const auto is_open = [&](const Node& node) {
    return is_lazy(node) && std::ranges::count(request.wanted, &node) == 0;
  };
  const auto is_past = [&](const Node* node) {
    return is_lazy(*node) ? is_open(*node) && node->serial < held[0]->serial
                          : node->is_loop_variable && !node->is_held();
  };
  for (Node* node : std::span(held).subspan(1)) {
    if (std::ranges::any_of(nodes_below(*node, is_open), is_past)) request.wanted.push_back(node);
  }
  for (Node* node : request.wanted) node->is_loop_variable = true;
  execute(*held[0]->engine, std::move(request));
}

/// Evaluates long expressions below the root that the caller holds, and says whether there was one.
bool cut_at_held_arrays(Node& root, int least_weight) {
  const auto is_long = [&](const Node& node) {
    return &node != &root && node.code_size.weight() >= least_weight && node.size() / 2 <= root.size();
  };
  const std::vector<Node*> held = held_among(nodes_below(root, is_lazy), is_long);
  if (held.empty()) return false;
  if (!Agenda::of(*root.engine).is_of_job()) {
    store_variables(held_among(nodes_around(root), is_long));
    return true;
  }
  // A job stores its loops' variables itself, so this is a long run of steps.
  Request request{{held[0]}, Goal::view, welcome_nodes(*root.engine, true), false};
  std::erase_if(request.welcome, [&](const NodeRef& node) { return is_operand_of(root, node.get()); });
  for (Node* node : std::span(held).subspan(1)) {
    if (!is_operand_of(root, node)) request.welcome.emplace_back(node->shared_from_this());
  }
  execute(*root.engine, std::move(request));
  return true;
}

/// Counts an operand of several element-wise functions once.
CodeSize size_with_sharing(Node& root) {
  CodeSize size;
  for (const Node* node : nodes_below(root, [](const Node& above) { return above.as<Apply>() != nullptr; }))
    size += node->as<Apply>() != nullptr ? CodeSize{node->own_instructions(), 0} : node->code_size;
  return size;
}

/// Heights still count the operands of nodes that have been evaluated since.
void recount_heights(Node& root) {
  std::vector<Node*> nodes = nodes_below(root, is_lazy);
  std::erase_if(nodes, [](const Node* node) { return !is_lazy(*node); });
  std::ranges::sort(nodes, {}, &Node::serial);
  for (Node* node : nodes) {
    node->height = 0;
    for (const NodeRef& operand : node->operands) node->height = std::max(node->height, operand->height + 1);
  }
}

/// Tells the statements of a loop apart, by the functions at the top of an expression.
void add_outline(FingerprintBuilder& outline, const Node& node, int depth) {
  const auto* apply = node.as<Apply>();
  outline << static_cast<const void*>(apply != nullptr ? apply->function : nullptr) << node.operands.size();
  if (apply == nullptr || depth == 0) return;
  for (const NodeRef& operand : node.operands) add_outline(outline, *operand, depth - 1);
}

Fingerprint place_in_loop(const Node& node) {
  FingerprintBuilder outline;
  add_outline(outline, node, 2);
  return outline.finish();
}

/// Cuts a loop at the place where it has overflowed, a little before it would again. Cuts wherever it happens
/// to overflow could give a new kernel for each of its operations.
void cut_at_same_place(Node& node, Agenda::LoopCut& last) {
  if (last.weight == 0 || node.code_size.weight() <= last.weight || place_in_loop(node) != last.place) return;
  node.code_size = size_with_sharing(node);
  if (node.code_size.weight() <= last.weight || !cut_at_held_arrays(node, last.weight / 2)) return;
  node.code_size = size_with_sharing(node);
  last.has_served = true;
}

/// A loop that has passed the last place by without a cut takes long steps, and needs more room.
void note_overflow(const Fingerprint& place, Agenda::LoopCut& last) {
  const bool needs_room = last.weight > 0 && !last.has_served;
  last = {place, needs_room ? most_instructions / 2 : most_instructions * 3 / 4};
}

void keep_within_a_kernel(Node& node, bool may_plan) {
  for (;;) {
    const Flattened flat = flatten(node);
    if (flat.obstacle == nullptr) {
      node.code_size = CodeSize::of(flat.expression);
      return;
    }
    const Fingerprint place = place_in_loop(node);
    if (may_plan && cut_at_held_arrays(node, most_instructions / 2)) {
      note_overflow(place, Agenda::of(*node.engine).loop_cut());
    } else {
      execute(*flat.obstacle, Goal::dense);
    }
  }
}

/// Whether the reduction would compute the earlier passes of a loop again: an array that the caller has let
/// go of, and that several reductions have followed. Each pass would then need a kernel of its own.
bool repeats_history(const std::vector<Node*>& below) {
  return std::ranges::any_of(below, [&](const Node* old) {
    return is_lazy(*old) && old->round > 0 && old->size() > most_host_outputs && !old->is_held() &&
           std::ranges::any_of(below, [&](const Node* later) {
             return !is_lazy(*later) && later != below[0] && later->serial > old->serial &&
                    later->round > old->round + 1;
           });
  });
}

/// Evaluates all the variables of such a loop, so that its next passes start as the first did.
void cut_history(Node& reduction) {
  Engine& engine = *reduction.engine;
  const auto follows_reduction = [&](const Node& node) {
    return node.round > 0 && node.size() > most_host_outputs &&
           node.size() / 2 <= reduction.operands[0]->size() &&
           (engine.is_dry() || node.size() <= engine.plan().memory_bytes / item_bytes(node.dtype));
  };
  while (reduction.round > 3) {
    std::vector<Node*> nodes = nodes_below(reduction, [](const Node& node) { return node.round > 0; });
    if (!repeats_history(nodes)) return;
    const std::vector<NodeRef> results = Agenda::of(engine).results();
    for (const NodeRef& result : results) nodes.push_back(result.get());
    Request request{held_among(std::move(nodes), follows_reduction), Goal::view, welcome_nodes(engine, false),
                    false};
    if (request.wanted.empty()) return;
    // The reduction's own operand is most likely a temporary.
    if (request.wanted.size() > 1) std::erase(request.wanted, reduction.operands[0].get());
    execute(engine, std::move(request));
  }
}

/// A job stores its loops' variables itself, and ranks and turns may hold different arrays.
bool may_cut_loops(Engine& engine) {
  return engine.ranks() == nullptr && engine.fuses() && !Affinity::current(engine) &&
         !Agenda::of(engine).is_of_job();
}

/// The items of the largest earlier value of a loop's variables among the nodes, or 0 if they show no loop.
std::int64_t size_of_history(const std::vector<Node*>& nodes) {
  std::int64_t largest = 0;
  int passes = 0;
  for (const Node* node : nodes) {
    // cut_history() sees to those that follow a reduction.
    const bool is_repeated = is_lazy(*node) && node->was_read_lazily && node->round == 0;
    if (node->is_held() || !(is_repeated || node->is_loop_variable)) continue;
    largest = std::max(largest, node->size());
    passes += is_repeated ? 1 : 2;
  }
  return passes >= 2 ? largest : 0;
}

/// The storages of some size that only the pending nodes keep alive, and that no `reader` needs.
std::set<const Storage*> storages_kept_by(const std::vector<NodeRef>& pending,
                                          const std::vector<NodeRef>& readers) {
  constexpr std::int64_t least_bytes = 1 << 20;
  std::vector<Node*> roots(pending.size());
  std::ranges::transform(pending, roots.begin(), &NodeRef::get);
  std::vector<Node*> nodes =
      nodes_below(roots, [](const Node& node) { return node.is_pending() || !node.is_held(); });
  std::erase_if(nodes, std::mem_fn(&Node::is_held));
  std::map<const Storage*, std::int64_t> references;
  std::set<const Storage*> kept;
  for (const std::shared_ptr<Storage>* storage : storages_of(nodes)) {
    const bool is_large = (*storage)->size() * item_bytes((*storage)->dtype()) >= least_bytes;
    if (is_large && ++references[storage->get()] == storage->use_count()) kept.insert(storage->get());
  }
  for (const NodeRef& reader : readers) {
    for (const std::shared_ptr<Storage>* storage : storages_below(*reader)) kept.erase(storage->get());
  }
  return kept;
}

/// Runs the older ones of the pending nodes, if they are many or keep memory from being freed.
void limit_pending(const std::shared_ptr<Node>& newest, const Agenda& agenda) {
  constexpr std::size_t most_pending = 16;
  Request request{.welcome = agenda.pending()};
  if (request.welcome.empty()) return;
  std::vector<NodeRef> readers = agenda.results();
  readers.emplace_back(newest);
  const std::set<const Storage*> kept = storages_kept_by(request.welcome, readers);
  const auto is_kept = [&](const std::shared_ptr<Storage>* storage) { return kept.contains(storage->get()); };
  for (const NodeRef& node : request.welcome) {
    if (!kept.empty() && std::ranges::any_of(storages_below(*node), is_kept))
      request.wanted.push_back(node.get());
  }
  if (request.wanted.empty() && request.welcome.size() >= most_pending)
    request.wanted = {request.welcome[0].get()};
  if (!request.wanted.empty()) execute_early(*newest->engine, std::move(request));
}

/// Whether it reads a file that the program may rewrite after the call. Waiting would save little if the
/// device can keep the file's items, since it is then read once anyway.
bool reads_small_file(Node& node) {
  return std::ranges::any_of(storages_below(node), [&](const std::shared_ptr<Storage>* storage) {
    const ChunkTable& chunks = (*storage)->chunks();
    return chunks.size() * item_bytes(chunks.dtype()) <= node.engine->plan().memory_bytes / 2 &&
           chunks.awaits_file();
  });
}

void note_step(Node& node, const Agenda& agenda) {
  if (agenda.explanation() != nullptr) node.step = agenda.explanation()->step();
}

}  // namespace

void cut_loop_before_reading(Node& operand) {
  Engine& engine = *operand.engine;
  if (!is_lazy(operand) || !may_cut_loops(engine)) return;
  const std::vector<Node*> below = nodes_below(operand, is_lazy);
  const std::int64_t history = size_of_history(below);
  const auto is_variable = [&](const Node& node) {
    return node.size() / 2 <= history && node.fits(engine.plan());
  };
  const std::vector<Node*> held =
      history > 0 ? held_among(nodes_around(operand), is_variable) : std::vector<Node*>{};
  if (!held.empty()) return store_variables(held);
  for (Node* node : below)
    node->was_read_lazily = node->was_read_lazily || (is_lazy(*node) && node->is_held());
}

void store_with_its_loop(Node& node) {
  const auto is_earlier_value = [](const Node* below) {
    return !is_lazy(*below) && below->was_stored_to_load && !below->is_held();
  };
  if (is_lazy(node) && may_cut_loops(*node.engine) &&
      std::ranges::any_of(nodes_below(node, [](const Node&) { return true; }), is_earlier_value)) {
    const auto is_variable = [&](const Node& other) { return other.round > 0 && other.shape == node.shape; };
    execute(*node.engine, {held_among(nodes_around(node), is_variable), Goal::view,
                           welcome_nodes(*node.engine, false), false});
  }
  execute(node, Goal::view);
  node.was_stored_to_load = true;
}

NodeRef ref_to(const Array& operand) {
  const std::shared_ptr<Node>& node = Handles::node(operand);
  if (const auto* postponed = node->as<Postponed>())
    postponed->epilogue ? run_epilogue(*node) : execute(*node, Goal::view);
  return NodeRef(node);
}

Array add_lazy(std::shared_ptr<Node> node) {
  const bool may_plan = may_plan_ahead(*node->engine);
  Agenda& agenda = Agenda::of(*node->engine);
  note_step(*node, agenda);
  if (may_plan && !agenda.is_of_job() && node->as<Apply>() != nullptr)
    cut_at_same_place(*node, agenda.loop_cut());
  // Each count is more exact than the one before, and takes longer.
  if (node->code_size.weight() > most_instructions && node->as<Apply>() != nullptr)
    node->code_size = size_with_sharing(*node);
  if (node->code_size.weight() > most_instructions) keep_within_a_kernel(*node, may_plan);
  if (node->height > greatest_height) recount_heights(*node);
  // Only a long chain of views is so tall, and its code is short.
  if (node->height > greatest_height) node->become_leaf(settled(*node));
  if (may_plan) agenda.add_lazy(node);
  return Handles::array(std::move(node));
}

Array add_pending(std::shared_ptr<Node> node, bool may_wait) {
  Agenda& agenda = Agenda::of(*node->engine);
  note_step(*node, agenda);
  // The owner of a borrowed buffer may change it after the call.
  if (!may_wait || node->reads_borrowed || (!agenda.is_of_job() && reads_small_file(*node))) {
    execute(*node, Goal::view);
  } else {
    node->engine->monitor().check();
    limit_pending(node, agenda);
    cut_history(*node);
    cut_loop_before_reading(*node->operands[0]);
    agenda.add_pending(node);
  }
  return Handles::array(std::move(node));
}

}  // namespace tilecl::detail
