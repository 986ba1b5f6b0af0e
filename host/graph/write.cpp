#include "host/graph/write.hpp"

#include <algorithm>

#include "host/driver/map_pass.hpp"
#include "host/graph/agenda.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/execute.hpp"
#include "host/graph/views.hpp"

namespace tilecl::detail {
namespace {

void check_writable(const Array& x) {
  if (Handles::node(x)->is_common) engine_of(x)->before_side_effect();
}

bool reads_storage(Node& root, const Storage& storage) {
  return std::ranges::any_of(storages_below(root), [&](const auto* read) { return read->get() == &storage; });
}

/// Computes what is cheaper to compute now than the target is to copy, so that it lets go of the target's
/// storage: pending reductions, small views, and the `value` that is going to be written, if any.
void detach_readers(const std::shared_ptr<Node>& target, Node* value) {
  const std::shared_ptr<Storage>& shared = target->as_view()->storage;
  if (target.use_count() == 1 && shared.use_count() == 1 && value != target.get()) return;
  const Storage& storage = *shared;
  Engine& engine = *target->engine;
  Request reductions{.welcome = welcome_nodes(engine, false)};
  for (const NodeRef& pending : reductions.welcome) {
    if (reads_storage(*pending, storage)) reductions.wanted.push_back(pending.get());
  }
  execute_early(engine, std::move(reductions));

  // The views that only the value reads are gone once it is computed, and need no copy.
  for (const bool with_value : {true, false}) {
    std::vector<NodeRef> views = Agenda::of(engine).views_of(storage);
    std::erase_if(views, [&](const NodeRef& view) {
      return view.get() == target.get() || (with_value && !view->is_held());
    });
    Request copies{.goal = Goal::copy};
    if (with_value && value != nullptr && reads_storage(*value, storage)) copies.wanted.push_back(value);
    for (const NodeRef& view : views) {
      if (view.get() != value && view->as_view()->storage.get() == &storage)
        copies.wanted.push_back(view.get());
    }
    execute(engine, std::move(copies));
    for (const NodeRef& view : views) view->as_written.reset();
    if (value != nullptr && reads_storage(*value, storage)) value->as_written.reset();
  }
}

/// Gives the array a node and a storage that nothing else refers to, and returns its view of that.
Input& unshare(Array& x) {
  if (Handles::node(x).use_count() > 1) x = make_array(engine_of(x), *Handles::node(x)->as<Expression>());
  Node& node = *Handles::node(x);
  node.renew();
  Input& place = std::get<Expression>(node.definition).inputs[0];
  if (place.storage.use_count() > 1) place.storage = std::make_shared<Storage>(*place.storage);
  return place;
}

void write_locked(Array& target, const std::function<Layout(Layout)>& select, const Array& value,
                  const Shape& shape) {
  const std::shared_ptr<Engine> engine = engine_of(target);
  broadcast_to("assignment", value, shape);  // Refuses before anything is computed.
  check_writable(target);
  target.eval();
  Node& right = *Handles::node(value);
  detach_readers(Handles::node(target), &right);
  if (turns_large_input(*engine, settled(right))) execute(right, Goal::copy);
  const Expression source = expression_of(broadcast_to("assignment", value, shape));

  const Input& place = unshare(target);
  place.storage->write_or_invalidate([&] { map_into(*engine, source, place.storage, select(place.layout)); });
}

}  // namespace

const std::shared_ptr<Storage>& own_storage(Array& x) {
  check_writable(x);
  whole_storage(x);
  detach_readers(Handles::node(x), nullptr);
  return unshare(x).storage;
}

void write_items(Array& target, const std::function<Layout(Layout)>& select, const Array& value,
                 const Shape& shape) {
  const std::shared_ptr<Engine> engine = engine_of(target);
  engine->locked([&] { write_locked(target, select, value, shape); });
}

}  // namespace tilecl::detail
