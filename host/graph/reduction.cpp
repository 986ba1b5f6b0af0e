#include "host/graph/reduction.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/driver/fold_pass.hpp"
#include "host/graph/agenda.hpp"
#include "host/graph/execute.hpp"
#include "host/graph/growth.hpp"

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

std::vector<std::size_t> order_for(Node& items, const std::vector<bool>& reduced, const Reducer& reducer) {
  if (reduced.size() == 1) return {0};
  const std::vector<std::size_t> order = memory_order(flatten_as_written(items).expression);
  return reducer.is_ordered() ? with_reduced_in_order(order, reduced) : order;
}

Array fold_locked(const Array& x, const std::vector<bool>& reduced, const Reducer& reducer, bool keepdims) {
  const std::shared_ptr<Engine>& engine = engine_of(x);
  std::vector<NodeRef> operands;
  Node& items = *operands.emplace_back(ref_to(x));
  // A built-in reducer's source has one address for good.
  const Fingerprint fingerprint =
      (FingerprintBuilder() << items.fingerprint << reduced << keepdims << reducer.ddof
                            << static_cast<const void*>(reducer.preamble.data()))
          .finish();
  const bool may_wait = may_plan_ahead(*engine) && !reducer.is_ordered();
  if (std::shared_ptr<Node> equal = may_wait ? Agenda::of(*engine).find(fingerprint) : nullptr)
    return Handles::array(std::move(equal));

  // Outputs are stored in the order in which the input holds them, and the result is a view of that.
  Reduction reduction{reduced, order_for(items, reduced, reducer), reducer, {}};
  const Layout numbers = counting(items.shape, reduction.order, reduced, false);
  Shape shape;
  for (std::size_t axis = 0; axis < reduced.size(); ++axis) {
    if (reduced[axis] && !keepdims) continue;
    shape.push_back(reduced[axis] ? 1 : items.shape[axis]);
    reduction.layout.strides.push_back(numbers.strides[axis]);
  }
  if (items.size() == 0)
    return make_array(engine, Expression::constant(shape, reducer.host_states(1)->finish(0, reducer.ddof)));

  engine->check_capacity(count_items(shape), reducer.result);
  auto node = std::make_shared<Node>(engine, std::move(shape), reducer.result, std::move(reduction),
                                     std::move(operands));
  if (may_wait) node->identify(fingerprint);
  return add_pending(std::move(node), may_wait);
}

}  // namespace

Array fold(const Array& x, const std::vector<bool>& reduced, const Reducer& reducer, bool keepdims) {
  return engine_of(x)->locked([&] { return fold_locked(x, reduced, reducer, keepdims); });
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

Array postponed(const Array& x, const Shape& shape, DType dtype, std::function<Array(const Array&)> compute) {
  const std::shared_ptr<Engine>& engine = engine_of(x);
  return engine->locked([&] {
    if (!may_plan_ahead(*engine)) return compute(x);
    engine->check_capacity(count_items(shape), dtype);
    return add_pending(
        std::make_shared<Node>(engine, shape, dtype, Postponed{std::move(compute)}, std::vector{ref_to(x)}),
        true);
  });
}

}  // namespace tilecl::detail
