#include "host/graph/extend.hpp"

#include <algorithm>

#include "host/graph/agenda.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/growth.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

bool is_within_reach(const Extension& extension) {
  constexpr std::size_t most_axes = 4;
  const bool repeats = extension.border != Border::constant && extension.border != Border::edge;
  std::int64_t items = 1;
  for (const ExtendedAxis& axis : extension.axes) {
    const std::int64_t reach = std::max(axis.before, axis.size - axis.before - axis.extent);
    if (axis.extent == 0 || axis.size > most_tile_items / items ||
        (repeats && reach > axis.extent - (extension.border == Border::reflect ? 1 : 0)))
      return false;
    items *= axis.size;
  }
  return extension.axes.size() <= most_axes;
}

/// The node's input, if it is all of a rolled array.
const Input* as_roll(const Node& node) {
  const auto* leaf = node.as<Expression>();
  if (leaf == nullptr || leaf->code.size() != 1 || leaf->inputs.empty()) return nullptr;
  const Input& input = leaf->inputs[0];
  const bool is_whole = input.extension && is_roll(*input.extension) && is_dense(input.layout, node.shape) &&
                        std::ranges::equal(input.extension->axes, node.shape, {}, &ExtendedAxis::size);
  return is_whole ? &input : nullptr;
}

/// Completes the extension, and returns the storage that it loads from.
std::shared_ptr<Storage> anchor(Node& node, Extension& extension) {
  if (const Input* rolled = is_roll(extension) ? as_roll(node) : nullptr) {
    const Extension second = std::exchange(extension, *rolled->extension);
    for (std::size_t axis = 0; axis < second.axes.size(); ++axis)
      extension.axes[axis].before =
          (extension.axes[axis].before + second.axes[axis].before) % node.shape[axis];
    return rolled->storage;
  }
  store_with_its_loop(node);
  const Input& view = *node.as_view();
  // The owner of a buffer or a file may change it after the call.
  const bool may_change = view.storage->is_borrowed() ||
                          (!Agenda::of(*node.engine).is_of_job() && view.storage->chunks().awaits_file());
  if (may_change || !may_lease_whole(*node.engine, view.storage->size(), node.dtype)) return nullptr;
  extension.origin = view.layout.offset;
  for (std::size_t axis = 0; axis < extension.axes.size(); ++axis)
    extension.axes[axis].stride = node.shape[axis] > 1 ? view.layout.strides[axis] : 0;
  return view.storage;
}

}  // namespace

bool may_lease_whole(const Engine& engine, std::int64_t items, DType dtype) {
  return items > 1 && items <= std::min(most_tile_items, engine.plan().chunk_items(dtype)) &&
         items * item_bytes(dtype) <= engine.plan().memory_bytes / 2 / most_inputs;
}

bool is_roll(const Extension& extension) {
  return extension.border == Border::wrap &&
         std::ranges::all_of(extension.axes,
                             [](const ExtendedAxis& axis) { return axis.size == axis.extent; });
}

std::optional<Array> extended(const Array& x, Extension extension) {
  Node& node = *Handles::node(x);
  Shape shape;
  for (std::size_t axis = 0; axis < extension.axes.size(); ++axis) {
    extension.axes[axis].extent = node.shape[axis];
    shape.push_back(extension.axes[axis].size);
  }
  return node.engine->locked([&]() -> std::optional<Array> {
    if (!node.engine->fuses() || node.reads_borrowed || !is_within_reach(extension) ||
        !may_lease_whole(*node.engine, node.size(), node.dtype))
      return std::nullopt;
    Input input{anchor(node, extension), dense_layout(shape)};
    if (!input.storage) return std::nullopt;
    input.extension = std::make_shared<Extension>(std::move(extension));
    return make_array(node.engine, Expression::load(std::move(shape), std::move(input)));
  });
}

Array shared_wrapped_copy(const Array& x, const Shape& shape, const std::function<Array()>& copy) {
  Node& node = *Handles::node(x);
  return node.engine->locked([&] {
    // Ranks let go of a copy at different times if only some have used it.
    if (node.reads_borrowed || node.engine->ranks() != nullptr) return copy();
    std::shared_ptr<Storage> storage = node.wrapped_copy.lock();
    if (!storage) {
      node.wrapped_copy = storage = whole_storage(copy());
      storage->freeze();
    }
    return make_array(node.engine, stored(shape, storage));
  });
}

}  // namespace tilecl::detail
