#include "host/graph/views.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/graph/agenda.hpp"
#include "host/graph/flatten.hpp"
#include "host/graph/growth.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

/// `positions` says which of the base's items, counted in C order, the view takes.
void identify_view(Node& node, const Node& base, const Layout& positions) {
  node.identify(
      (FingerprintBuilder() << base.fingerprint << node.shape << positions.offset << positions.strides)
          .finish());
  node.round = base.round;
}

Array view_of_leaf(const Node& base, Expression items, const Layout& positions) {
  constexpr std::int64_t small_share = 8;
  Array result = make_array(base.engine, std::move(items));
  const std::shared_ptr<Node>& node = Handles::node(result);
  identify_view(*node, base, positions);
  const Input* input = node->as_view();
  if (input != nullptr && node->size() <= input->storage->size() / small_share &&
      may_plan_ahead(*base.engine))
    Agenda::of(*base.engine).add_view(node);
  return result;
}

Array view_of_lazy(const NodeRef& base, Shape shape, Definition definition, const Layout& positions) {
  auto node = std::make_shared<Node>(base->engine, std::move(shape), base->dtype, std::move(definition),
                                     std::vector{base});
  identify_view(*node, *base, positions);
  return add_lazy(std::move(node));
}

View view_definition(const Node& base, const Move& move) {
  View definition;
  for (std::size_t axis = 0; axis < base.shape.size(); ++axis) {
    Layout unit{0, std::vector<std::int64_t>(base.shape.size())};
    unit.strides[axis] = 1;
    definition.axes.push_back(move(std::move(unit)));
  }
  return definition;
}

/// A view of all of a postponed operation's result, which waits too: a small one may follow, as in
/// `[::-1][:3]`.
Array postponed_view(Node& base, const Shape& shape, const Move& given) {
  std::vector<std::int64_t> settings;
  for (const Layout& axis : view_definition(base, given).axes) {
    settings.push_back(axis.offset);
    settings.insert(settings.end(), axis.strides.begin(), axis.strides.end());
  }
  return add_pending(std::make_shared<Node>(base.engine, shape, base.dtype, waiting_view(shape, settings),
                                            std::vector{NodeRef(base.shared_from_this())}),
                     true);
}

/// A few small views are cheaper than the operation, and many are not.
std::optional<Array> view_of_postponed(Node& node, const Shape& shape, const Move& move) {
  constexpr int most_views = 3;
  auto* operation = std::get_if<Postponed>(&node.definition);
  if (operation == nullptr || !operation->compute_view || operation->views++ >= most_views)
    return std::nullopt;
  const bool is_whole =
      shape == node.shape && may_plan_ahead(*node.engine) && !node.operands[0]->is_pending();
  // The operation's own calls may run it, which drops its definition.
  const auto compute = operation->compute_view;
  std::optional<Array> part =
      is_whole ? postponed_view(node, shape, move)
               : compute(Handles::array(node.operands[0]->shared_from_this()), shape, move);
  // A caller may hold the whole only for the sake of its part, as a view in Python does.
  if (part && !Agenda::of(*node.engine).is_of_job()) Agenda::of(*node.engine).forget(node);
  return part;
}

}  // namespace

Postponed waiting_view(const Shape& shape, const std::vector<std::int64_t>& settings) {
  View definition;
  for (auto axis = settings.begin(); axis != settings.end(); axis += std::ssize(shape) + 1)
    definition.axes.push_back({*axis, {axis + 1, axis + 1 + std::ssize(shape)}});
  const Move move = [definition, rank = shape.size()](const Layout& layout) {
    return definition.of(layout, rank);
  };
  return {.compute = [=](const std::vector<Array>& whole) { return view(whole[0], shape, move); },
          .compute_view =
              [=](const Array& whole, const Shape& part, const Move& further) {
                return view(whole, part, [&](Layout layout) { return further(move(std::move(layout))); });
              },
          .name = "view",
          .settings = settings};
}

Array view(const Array& x, Shape shape, const std::function<Layout(Layout)>& move) {
  return engine_of(x)->locked([&] {
    if (std::optional<Array> part = view_of_postponed(*Handles::node(x), shape, move)) return *part;
    const NodeRef base = ref_to(x);
    const Layout positions = move(dense_layout(base->shape));
    if (const auto* leaf = base->as<Expression>(); leaf != nullptr && !base->as_written)
      return view_of_leaf(*base, viewed(*leaf, std::move(shape), move), positions);
    return view_of_lazy(base, std::move(shape), view_definition(*base, move), positions);
  });
}

std::optional<Array> reshaped_view(const Array& x, const Shape& shape) {
  return engine_of(x)->locked([&]() -> std::optional<Array> {
    const NodeRef base = ref_to(x);
    Flattened flat = flatten(*base);
    std::optional<Expression> items = reshaped(std::move(flat.expression), shape);
    if (!items || flat.obstacle != nullptr) return std::nullopt;
    return base->as<Expression>() != nullptr && !base->as_written
               ? view_of_leaf(*base, std::move(*items), dense_layout(shape))
               : view_of_lazy(base, shape, Reshape{}, dense_layout(shape));
  });
}

Array part_of(const Array& x, const Box& box) {
  if (box.extents == x.shape()) return x;
  return view(x, box.extents, [&](Layout layout) { return moved_to(std::move(layout), box); });
}

Array broadcast_to(std::string_view function, const Array& x, const Shape& shape) {
  if (x.shape() == shape) return x;
  if (broadcast_shapes(function, x.shape(), shape) != shape) {
    refuse("{}: the shape {} does not broadcast to {}", function, shape_text(x.shape()), shape_text(shape));
  }
  return view(x, shape, [&](Layout layout) { return broadcast(std::move(layout), x.shape(), shape); });
}

}  // namespace tilecl::detail
