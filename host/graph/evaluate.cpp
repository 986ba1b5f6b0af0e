#include "host/graph/evaluate.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/driver/communicator.hpp"
#include "host/driver/map_pass.hpp"
#include "host/storage/host_items.hpp"

namespace tilecl {
namespace detail {
namespace {

const Input* as_run(const Expression& expression) {
  const Input* view = expression.as_view();
  return view != nullptr && is_dense(view->layout, expression.shape) ? view : nullptr;
}

/// Whether the items lie in C order in a storage of tilecl's own.
bool is_kept_run(const Expression& expression) {
  const Input* run = as_run(expression);
  return run != nullptr && !run->storage->chunks().is_borrowed();
}

void compute_in_place(const std::shared_ptr<Node>& node) {
  // During a pass only this rank evaluates the node, so one that all ranks know is put back afterwards.
  if (Ranks* ranks = node->engine->ranks(); ranks != nullptr && node->is_common && !ranks->are_in_step())
    ranks->undo_after_pass([node, original = node->expression] { node->expression = original; });
  node->expression = computed(node->engine, node->expression);
}

void check_writable(const Array& x) {
  if (Handles::node(x)->is_common) engine_of(x)->before_side_effect();
}

void write_locked(Array& target, const std::function<Layout(Layout)>& select, const Array& value,
                  const Shape& shape) {
  const std::shared_ptr<Engine> engine = engine_of(target);
  broadcast_to("assignment", value, shape);  // Refuses before anything is computed.
  check_writable(target);
  target.eval();
  const Storage* written = Handles::node(target)->expression.inputs[0].storage.get();
  const Expression& right = Handles::node(value)->expression;
  if (std::ranges::any_of(right.inputs, [&](const Input& input) { return input.storage.get() == written; })) {
    // Computed first, the right side lets go of the target, whose chunks then need no copy.
    compute_in_place(Handles::node(value));
  }
  if (turns_large_input(*engine, right)) compute_in_place(Handles::node(value));
  const Expression source = expression_of(broadcast_to("assignment", value, shape));

  if (Handles::node(target).use_count() > 1) target = make_array(engine, Handles::node(target)->expression);
  Input& place = Handles::node(target)->expression.inputs[0];
  if (place.storage.use_count() > 1) place.storage = std::make_shared<Storage>(*place.storage);
  place.storage->write_or_invalidate([&] { map_into(*engine, source, place.storage, select(place.layout)); });
}

}  // namespace

Expression computed(const std::shared_ptr<Engine>& engine, const Expression& expression) {
  auto storage = std::make_shared<Storage>(engine, expression.dtype(), count_items(expression.shape));
  if (turns_large_input(*engine, expression)) {
    map_to_host(*engine, expression, receiver_of(*storage));
  } else {
    map_into(*engine, expression, storage, dense_layout(expression.shape));
  }
  return stored(expression.shape, std::move(storage));
}

Array uninitialised(const std::shared_ptr<Engine>& engine, const Shape& shape, DType dtype) {
  return engine->locked([&] {
    return make_array(engine, stored(shape, std::make_shared<Storage>(engine, dtype, count_items(shape))));
  });
}

const std::shared_ptr<Storage>& whole_storage(const Array& x) {
  const Expression& expression = Handles::node(x)->expression;
  const Input* run = as_run(expression);
  if (run == nullptr || run->storage->size() != x.size()) compute_in_place(Handles::node(x));
  return expression.inputs[0].storage;
}

const std::shared_ptr<Storage>& own_storage(Array& x) {
  check_writable(x);
  if (Handles::node(x).use_count() > 1) x = make_array(engine_of(x), Handles::node(x)->expression);
  whole_storage(x);
  std::shared_ptr<Storage>& storage = Handles::node(x)->expression.inputs[0].storage;
  if (storage.use_count() > 1) storage = std::make_shared<Storage>(*storage);
  return storage;
}

void read_items(const Array& x, const runtime::Sink& sink) {
  Engine& engine = *engine_of(x);
  engine.locked([&] {
    const Expression& expression = Handles::node(x)->expression;
    if (x.size() == 0) return;
    if (const Scalar* value = expression.as_constant(); value != nullptr && x.size() == 1) {
      return sink(0, {value->bytes.data(), size_of(x.dtype())});
    }
    if (engine.is_dry()) throw ValueUnknown{};
    const bool is_run = is_kept_run(expression);
    if (!is_run && !engine.is_shared()) return map_to_host(engine, expression, sink);
    // Ranks could round differently, so each item is computed once.
    const Input run = is_run ? expression.inputs[0] : computed(engine_of(x), expression).inputs[0];
    with_communicator(engine, [&](const Communicator& /*communicator*/) {
      run.storage->distribution().read(run.layout.offset, x.size(), sink);
    });
  });
}

void read_own_items(const Array& x, const runtime::Sink& sink) {
  Engine& engine = *engine_of(x);
  engine.locked([&] {
    engine.is_shared() && x.size() > 0 ? map_to_host(engine, Handles::node(x)->expression, sink)
                                       : read_items(x, sink);
  });
}

void write_items(Array& target, const std::function<Layout(Layout)>& select, const Array& value,
                 const Shape& shape) {
  const std::shared_ptr<Engine> engine = engine_of(target);
  engine->locked([&] { write_locked(target, select, value, shape); });
}

}  // namespace detail

Array Array::eval() const {
  node_->engine->locked([&] {
    if (!detail::is_kept_run(node_->expression)) detail::compute_in_place(node_);
  });
  return *this;
}

}  // namespace tilecl
