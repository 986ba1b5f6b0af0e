#include "host/graph/packing.hpp"

#include "host/core/shape.hpp"
#include "host/driver/map_pass.hpp"

namespace tilecl::detail {

bool pack_lists(const std::shared_ptr<Engine>& engine, Expression& expression, std::size_t lane_axis) {
  constexpr std::int64_t least_uses = 16;
  const Shape& shape = expression.shape;
  bool has_changed = false;
  for (Input& input : expression.inputs) {
    if (!input.is_serial || !input.storage || std::abs(input.layout.strides[lane_axis]) <= 1) continue;
    Input packed = input;
    Input source{input.storage, {input.layout.offset}, false, input.extension};
    Shape extents;
    std::vector<std::int64_t*> strides;
    const auto add = [&](std::int64_t extent, std::int64_t& stride) {
      if (stride == 0) return;
      extents.push_back(extent);
      source.layout.strides.push_back(stride);
      strides.push_back(&stride);
    };
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (axis != lane_axis) add(shape[axis], packed.layout.strides[axis]);
    }
    for (Axis& tap : packed.layout.taps) add(tap.extent, tap.stride);
    add(shape[lane_axis], packed.layout.strides[lane_axis]);
    const std::int64_t items = count_items(extents);
    if (items / expression.serial->length() > count_items(shape) / least_uses ||
        items > engine->plan().chunk_items(input.storage->dtype()))
      continue;

    const Layout dense = dense_layout(extents);
    packed.storage = std::make_shared<Storage>(engine, input.storage->dtype(), items);
    map_into(*engine, Expression::load(extents, std::move(source)), packed.storage, dense);
    for (std::size_t at = 0; at < strides.size(); ++at) *strides[at] = dense.strides[at];
    packed.layout.offset = 0;
    packed.extension.reset();
    input = std::move(packed);
    has_changed = true;
  }
  return has_changed;
}

}  // namespace tilecl::detail
