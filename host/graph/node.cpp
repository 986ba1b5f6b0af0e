#include "host/graph/node.hpp"

#include "host/core/shape.hpp"

namespace tilecl::detail {

Array make_array(std::shared_ptr<Engine> engine, Expression expression) {
  const bool is_common = engine->is_shared();
  return Handles::array(std::make_shared<Node>(
      Node{std::move(engine), expression.shape, expression.dtype(), std::move(expression), is_common}));
}

Expression stored(Shape shape, std::shared_ptr<Storage> storage) {
  Input input{std::move(storage), dense_layout(shape)};
  return Expression::load(std::move(shape), std::move(input));
}

Array addresses(std::shared_ptr<Engine> engine, Shape shape, Layout layout) {
  return make_array(std::move(engine), Expression::load(std::move(shape), {nullptr, std::move(layout)}));
}

Expression expression_of(const Array& x) {
  return engine_of(x)->locked([&] { return Handles::node(x)->expression; });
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

void check_engine(std::string_view function, const Array& x, const std::shared_ptr<Engine>& engine) {
  if (engine_of(x) != engine) {
    refuse("{}: the arrays belong to different contexts; make them all with one Context", function);
  }
}

}  // namespace tilecl::detail
