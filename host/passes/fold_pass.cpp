#include "host/passes/fold_pass.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/passes/fold_tiles.hpp"

namespace tilecl::detail {
namespace {

/// More outputs than this are merged and finished on the device.
constexpr std::int64_t most_host_outputs = 32;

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

/// Appends the items' positions to the inputs if the reducer takes them, and the outputs' numbers to the
/// layouts.
Domain fold_domain(Expression& expression, const std::vector<bool>& reduced, const Reducer& reducer,
                   const std::vector<std::size_t>& order) {
  if (reducer.takes_position) {
    std::vector<std::size_t> c_order = order;
    std::ranges::sort(c_order);
    expression.inputs.push_back({nullptr, counting(expression.shape, c_order, reduced, true)});
  }
  Domain domain{expression.shape, {}, reduced};
  for (const Input& input : expression.inputs) domain.layouts.push_back(input.layout);
  domain.layouts.push_back(counting(expression.shape, order, reduced, false));
  return collapse(domain, order);
}

Array fold_locked(const Array& x, const std::vector<bool>& reduced, const Reducer& reducer) {
  const std::shared_ptr<Engine>& engine = engine_of(x);
  Expression expression = Handles::node(x)->expression;
  std::vector<std::size_t> order = memory_order(expression);
  if (reducer.is_ordered()) order = with_reduced_in_order(order, reduced);

  // Outputs are stored in the order in which the input holds them, and the result is a view of that.
  const Layout numbers = counting(x.shape(), order, reduced, false);
  Shape shape;
  Input result;
  for (std::size_t axis = 0; axis < reduced.size(); ++axis) {
    if (reduced[axis]) continue;
    shape.push_back(x.shape()[axis]);
    result.layout.strides.push_back(numbers.strides[axis]);
  }
  if (x.size() == 0)
    return make_array(engine, Expression::constant(shape, reducer.host_states(1)->finish(0, reducer.ddof)));

  const std::int64_t outputs = count_items(shape);
  const auto pending = outputs <= most_host_outputs && reducer.host_states
                           ? std::make_shared<PendingResult>(reducer, outputs)
                           : nullptr;
  result.storage = std::make_shared<Storage>(engine, reducer.result, outputs, pending);
  if (!engine->is_dry()) {
    const Domain domain = fold_domain(expression, reduced, reducer, order);
    pending ? fold_on_host(*engine, expression, domain, reducer, pending->states())
            : fold_on_devices(*engine, expression, domain, reducer, result.storage);
  }
  return make_array(engine, Expression::load(std::move(shape), std::move(result)));
}

}  // namespace

Array fold(const Array& x, const std::vector<bool>& reduced, const Reducer& reducer) {
  return engine_of(x)->locked([&] { return fold_locked(x, reduced, reducer); });
}

void fold_into(const Array& x, const Reducer& reducer, PendingStates& states) {
  if (x.size() == 0) return;
  engine_of(x)->locked([&] {
    Expression expression = Handles::node(x)->expression;
    const Domain domain =
        fold_domain(expression, std::vector(x.shape().size(), true), reducer, memory_order(expression));
    fold_on_host(*engine_of(x), expression, domain, reducer, states);
  });
}

}  // namespace tilecl::detail
