#include "host/graph/evaluate.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/driver/communicator.hpp"
#include "host/driver/map_pass.hpp"
#include "host/graph/agenda.hpp"
#include "host/graph/execute.hpp"
#include "host/graph/growth.hpp"

namespace tilecl {
namespace detail {
namespace {

/// The array whose items a view shows in the same order, so that storing it serves both.
Node& base_in_same_order(Node& node) {
  if (node.operands.empty() || node.operands[0]->is_simple() || node.operands[0]->size() != node.size())
    return node;
  Node& base = *node.operands[0];
  const auto* view = node.as<View>();
  const bool keeps_order = view != nullptr
                               ? is_dense(view->of(dense_layout(base.shape), node.shape.size()), node.shape)
                               : node.as<Reshape>() != nullptr;
  return keeps_order ? base_in_same_order(base) : node;
}

void make_dense(Node& node, bool welcomes_maps) {
  if (has_reached(node, Goal::dense)) return;
  Node& base = base_in_same_order(node);
  execute(*node.engine, {{&base}, Goal::dense, welcome_nodes(*node.engine, welcomes_maps)});
  execute(node, Goal::dense);
}

/// Whether a kernel of rows may give it together with its reductions, and a chunk holds it.
bool gains_by_being_stored(Node& node) {
  if (node.is_simple() || node.is_pending() || node.round == 0 ||
      node.size() > node.engine->plan().chunk_items(node.dtype))
    return false;
  const Flattened flat = flatten(node);
  return flat.expression.as_view() == nullptr && !flat.reductions.empty() && node.size() > most_host_outputs;
}

}  // namespace

Array uninitialised(const std::shared_ptr<Engine>& engine, const Shape& shape, DType dtype) {
  return engine->locked([&] {
    return make_array(engine, stored(shape, std::make_shared<Storage>(engine, dtype, count_items(shape))));
  });
}

Expression expression_of(const Array& x) {
  return engine_of(x)->locked([&] {
    cut_loop_before_reading(*Handles::node(x));
    return settled(*Handles::node(x));
  });
}

bool is_computed(const Array& x) {
  Node& node = *Handles::node(x);
  return node.engine->locked(
      [&] { return !node.is_pending() && flatten(node).expression.as_view() == nullptr; });
}

bool have_same_code(const Array& a, const Array& b) {
  if (a.shape() != b.shape()) return false;
  const Flattened one = flatten(*ref_to(a));
  const Flattened other = flatten(*ref_to(b));
  return one.obstacle == nullptr && other.obstacle == nullptr &&
         one.expression.inputs == other.expression.inputs && one.expression.code == other.expression.code &&
         std::ranges::equal(one.expression.constants, other.expression.constants, {}, &Constant::origin,
                            &Constant::origin);
}

void evaluate_together(std::span<const Array> arrays, Reader reader, std::span<const Array> welcome) {
  if (arrays.empty()) return;
  Engine& engine = *engine_of(arrays[0]);
  const auto is_own = [&](const Array& x) { return engine_of(x).get() == &engine; };
  for (const Array& x : arrays) {
    if (!is_own(x)) evaluate_together({&x, 1}, reader);
  }
  engine.locked([&] {
    Request request{.host_reads = reader == Reader::host};
    for (const Array& x : arrays) {
      if (is_own(x) && Handles::node(x)->as_view() == nullptr)
        request.wanted.push_back(Handles::node(x).get());
    }
    if (request.wanted.empty()) return;
    request.welcome = welcome_nodes(engine, false);
    for (const Array& x : welcome) {
      if (is_own(x)) request.welcome.emplace_back(Handles::node(x));
    }
    execute(engine, std::move(request));
  });
}

void expect_to_be_read(const Array& x) {
  Engine& engine = *engine_of(x);
  engine.locked([&] { Agenda::of(engine).add_returned(Handles::node(x)); });
}

void start_pending(Engine& engine) {
  engine.locked([&] {
    Request request{.welcome = welcome_nodes(engine, false)};
    for (const NodeRef& node : request.welcome) {
      if (node->is_held()) request.wanted.push_back(node.get());
    }
    execute_early(engine, std::move(request));
  });
}

const std::shared_ptr<Storage>& whole_storage(const Array& x) {
  Node& node = *Handles::node(x);
  const auto is_whole = [&] {
    const Input* view = node.as_view();
    return view != nullptr && is_dense(view->layout, node.shape) && view->storage->size() == x.size();
  };
  if (!is_whole()) execute(node, Goal::view);
  if (!is_whole()) execute(node, Goal::copy);
  return node.as_view()->storage;
}

void read_items(const Array& x, const runtime::Sink& sink) {
  Node& node = *Handles::node(x);
  Engine& engine = *node.engine;
  engine.locked([&] {
    if (x.size() == 0) return;
    cut_loop_before_reading(node);
    if (gains_by_being_stored(node)) make_dense(node, false);
    if (node.is_pending()) execute(node, Goal::view);
    const std::optional<Expression> lazy =
        has_reached(node, Goal::dense) ? std::nullopt : std::optional(settled(node));
    const Expression& expression = lazy ? *lazy : *node.as<Expression>();
    if (const Scalar* value = expression.as_constant(); value != nullptr && x.size() == 1) {
      return sink(0, {value->bytes.data(), size_of(x.dtype())});
    }
    if (engine.is_dry()) throw ValueUnknown{};
    const bool is_run = is_own_run(expression);
    if (!is_run && !engine.is_shared()) return map_to_host(engine, expression, sink);
    // Ranks could round differently, so each item is computed once.
    const Input run = is_run ? expression.inputs[0] : computed(node.engine, expression).inputs[0];
    with_communicator(engine, [&](const Communicator& /*communicator*/) {
      run.storage->distribution().read(run.layout.offset, x.size(), sink);
    });
  });
}

void read_own_items(const Array& x, const runtime::Sink& sink) {
  Engine& engine = *engine_of(x);
  engine.locked([&] {
    engine.is_shared() && x.size() > 0 ? map_to_host(engine, expression_of(x), sink) : read_items(x, sink);
  });
}

}  // namespace detail

void eval_together(const std::vector<Array>& arrays) {
  detail::evaluate_together(arrays, detail::Reader::host);
  for (const Array& x : arrays) x.eval();
}

Array Array::eval() const {
  return node_->engine->locked([&] {
    detail::make_dense(*node_, detail::may_plan_ahead(*node_->engine));
    // The result is a new array in C order, whose reductions owe nothing to how this one was written.
    if (!node_->as_written && node_->as<detail::Expression>()->imprints.empty()) return *this;
    detail::Expression items = *node_->as<detail::Expression>();
    items.forget_imprints();
    return detail::make_array(node_->engine, std::move(items));
  });
}

}  // namespace tilecl
