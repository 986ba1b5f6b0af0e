#include "host/graph/reduction.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/driver/fold_pass.hpp"
#include "host/graph/agenda.hpp"
#include "host/graph/execute.hpp"
#include "host/graph/growth.hpp"
#include "host/graph/serial.hpp"

namespace tilecl::detail {
namespace {

/// The reduced axes keep their places in `order`, but take them in C order.
std::vector<std::size_t> with_reduced_in_order(std::vector<std::size_t> order,
                                               const std::vector<bool>& reduced) {
  auto next = reduced.begin();
  for (std::size_t& axis : order) {
    if (!reduced[axis]) continue;
    next = std::find(next, reduced.end(), true);
    axis = next++ - reduced.begin();
  }
  return order;
}

/// Whether the last two axes of some inputs lie the other way round in memory than those of others.
bool crosses_layouts(const Expression& items, const std::vector<std::size_t>& order) {
  constexpr std::int64_t shortest = 256;
  const std::size_t last = order.back();
  const std::size_t other = order.end()[-2];
  const std::vector<const Layout*> layouts = items.written_layouts();
  return std::min(items.shape[last], items.shape[other]) >= shortest &&
         std::ranges::any_of(layouts,
                             [&](const Layout* layout) { return is_turned(*layout, last, other); }) &&
         std::ranges::any_of(layouts, [&](const Layout* layout) { return is_turned(*layout, other, last); });
}

Reduction reduction_of(Node& operand, const std::vector<bool>& reduced, const Reducer& reducer) {
  if (reduced.size() < 2) return {reduced, std::vector<std::size_t>(reduced.size()), reducer, {}};
  const Expression items = flatten_as_written(operand).expression;
  if (auto order = serial_order(items, reduced, reducer, operand.engine->plan()))
    return {reduced, *order, reducer, {}, true};
  std::vector<std::size_t> order = memory_order(items);
  // A fold of columns can turn the inputs that lie the other way.
  if (reduced[order.back()] && !reduced[order.end()[-2]] && crosses_layouts(items, order))
    std::swap(order.back(), order.end()[-2]);
  return {reduced, reducer.is_ordered() ? with_reduced_in_order(order, reduced) : order, reducer, {}};
}

Array fold_locked(const Array& x, const std::vector<bool>& reduced, const Reducer& reducer, bool keepdims) {
  const std::shared_ptr<Engine>& engine = engine_of(x);
  std::vector<NodeRef> operands;
  Node& items = *operands.emplace_back(ref_to(x));
  const Fingerprint fingerprint =
      (FingerprintBuilder() << items.fingerprint << reduced << keepdims << reducer.ddof << reducer.name
                            << reducer.switch_bits)
          .finish();
  const bool may_wait = may_plan_ahead(*engine) && !reducer.is_ordered();
  if (std::shared_ptr<Node> equal = may_wait ? Agenda::of(*engine).find(fingerprint) : nullptr)
    return Handles::array(std::move(equal));

  // Outputs are stored in the order in which the input holds them, and the result is a view of that.
  Reduction reduction = reduction_of(items, reduced, reducer);
  const Layout numbers = counting(items.shape, reduction.order, reduced, false);
  Shape shape;
  for (std::size_t axis = 0; axis < reduced.size(); ++axis) {
    if (reduced[axis] && !keepdims) continue;
    shape.push_back(reduced[axis] ? 1 : items.shape[axis]);
    reduction.layout.strides.push_back(numbers.strides[axis]);
  }
  if (items.size() == 0)
    return make_array(engine, Expression::constant(shape, reducer.host_states(1)->finish(0, reducer.ddof)));

  // A serial reduction may never be stored.
  if (!reduction.is_serial) engine->check_capacity(count_items(shape), reducer.result);
  auto node = std::make_shared<Node>(engine, std::move(shape), reducer.result, std::move(reduction),
                                     std::move(operands));
  if (may_wait) node->identify(fingerprint);
  return add_pending(std::move(node), may_wait);
}

}  // namespace

Array fold(const Array& x, const std::vector<bool>& reduced, const Reducer& reducer, bool keepdims) {
  return engine_of(x)->locked([&] { return fold_locked(x, reduced, reducer, keepdims); });
}

std::optional<std::size_t> axis_to_fold_first(const Array& x, const std::vector<bool>& reduced) {
  if (std::ranges::count(reduced, true) < 2) return std::nullopt;
  return engine_of(x)->locked([&]() -> std::optional<std::size_t> {
    const Expression items = flatten_as_written(*ref_to(x)).expression;
    const std::vector<std::size_t> order = memory_order(items);
    const bool takes_both = reduced[order.back()] && reduced[order.end()[-2]];
    return takes_both && crosses_layouts(items, order) ? std::optional(order.end()[-2]) : std::nullopt;
  });
}

void fold_into(const Array& x, const Reducer& reducer, PendingStates& states) {
  if (x.size() == 0) return;
  engine_of(x)->locked([&] {
    const Expression items = settled(*Handles::node(x));
    fold_on_host(*engine_of(x),
                 Fold(items, std::vector(x.shape().size(), true), memory_order(items), {{&reducer}}),
                 std::array{&states});
  });
}

Array postponed(const std::vector<Array>& operands, const Shape& shape, DType dtype, Postponed operation) {
  const std::shared_ptr<Engine>& engine = engine_of(operands[0]);
  return engine->locked([&] {
    if (!may_plan_ahead(*engine)) return operation.compute(operands);
    engine->check_capacity(count_items(shape), dtype);
    std::vector<NodeRef> refs;
    std::ranges::transform(operands, std::back_inserter(refs), ref_to);
    return add_pending(std::make_shared<Node>(engine, shape, dtype, std::move(operation), std::move(refs)),
                       true);
  });
}

}  // namespace tilecl::detail
