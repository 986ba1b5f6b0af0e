#include "host/graph/write.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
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
  if (place.storage.use_count() > 1 || place.storage->is_frozen())
    place.storage = std::make_shared<Storage>(*place.storage);
  return place;
}

/// The box that the layout selects from an array in C order, if it is one that holds most of the items.
std::optional<Box> interior_of(const Shape& whole, const Layout& selected, const Shape& shape) {
  constexpr std::int64_t least_items = 1 << 16;
  const Layout dense = dense_layout(whole);
  if (selected.strides != dense.strides ||
      count_items(shape) < std::max(count_items(whole) / 4 * 3, least_items))
    return std::nullopt;
  Box box{{}, shape};
  for (std::size_t axis = 0; axis < whole.size(); ++axis) {
    box.first.push_back(selected.offset / dense.strides[axis] % whole[axis]);
    // Rows that run on into the next ones have the same strides.
    if (box.first[axis] + shape[axis] > whole[axis]) return std::nullopt;
  }
  return box;
}

/// Copies the items around the box, with the two sides of an axis in one launch where they are equally thick.
void copy_frame(Engine& engine, const Expression& from, const Box& box, const std::shared_ptr<Storage>& to) {
  const Layout dense = dense_layout(from.shape);
  Box slab{Shape(box.first.size()), from.shape};
  for (std::size_t axis = 0; axis < box.first.size(); ++axis) {
    const auto copy = [&](std::int64_t first, std::int64_t thickness, std::int64_t sides) {
      Box side = slab;
      side.first[axis] = first;
      side.extents[axis] = thickness;
      const auto move = [&](const Layout& whole) {
        Layout layout = moved_to(whole, side);
        layout.strides.insert(layout.strides.begin(), (from.shape[axis] - thickness) * whole.strides[axis]);
        return layout;
      };
      Shape shape = side.extents;
      shape.insert(shape.begin(), sides);
      map_into(engine, Expression::load(shape, {from.inputs[0].storage, move(from.inputs[0].layout)}), to,
               move(dense));
    };
    const std::int64_t end = box.first[axis] + box.extents[axis];
    const bool is_even = box.first[axis] == from.shape[axis] - end && to->chunk_count() == 1;
    copy(0, box.first[axis], is_even ? 2 : 1);
    if (!is_even) copy(end, from.shape[axis] - end, 1);
    slab.first[axis] = box.first[axis];
    slab.extents[axis] = box.extents[axis];
  }
}

/// Stores the value in a new array and adds the target's other items, so that a stencil's step moves its
/// interior once.
void replace_interior(Array& target, const Box& box, const Expression& value) {
  const std::shared_ptr<Engine> engine = engine_of(target);
  const auto storage = std::make_shared<Storage>(engine, target.dtype(), target.size());
  map_into(*engine, value, storage, moved_to(dense_layout(target.shape()), box));
  copy_frame(*engine, *Handles::node(target)->as<Expression>(), box, storage);
  target = make_array(engine, stored(target.shape(), storage));
}

void write_locked(Array& target, const std::function<Layout(Layout)>& select, const Array& value,
                  const Shape& shape) {
  const std::shared_ptr<Engine> engine = engine_of(target);
  broadcast_to("assignment", value, shape);  // Refuses before anything is computed.
  check_writable(target);
  target.eval();
  Node& right = *Handles::node(value);
  const std::optional<Box> interior =
      interior_of(target.shape(), select(dense_layout(target.shape())), shape);
  const Storage& old = *Handles::node(target)->as_view()->storage;
  if (interior && engine->ranks() == nullptr && !old.chunks().is_foreign() && reads_storage(right, old)) {
    const Expression items = expression_of(broadcast_to("assignment", value, shape));
    if (!turns_large_input(*engine, items)) return replace_interior(target, *interior, items);
  }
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
