#include "host/core/projection.hpp"

#include "host/core/shape.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {

Grain Packs::grain_in(const Shape& extents) const {
  const std::int64_t position = dense_layout(extents).strides[axis];
  const bool has_whole_packs = axis == 0 || extents[axis] % lanes == 0;
  return {position * (has_whole_packs ? lanes : extents[axis]), position * lanes};
}

bool rises(const Layout& layout, const Shape& extents, bool strictly) {
  std::int64_t reach = 0;
  for (std::size_t axis = extents.size(); axis-- > 0;) {
    if (extents[axis] > 1 && layout.strides[axis] < reach + (strictly ? 1 : 0)) return false;
    reach += (extents[axis] - 1) * layout.strides[axis];
  }
  return true;
}

Projection::Projection(const Layout& layout, const Shape& extents, Packs packs)
    : size_(count_items(extents)),
      grain_(packs.grain_in(extents)),
      offset_(layout.offset),
      steps_(packs.axis + 1) {
  const Layout flat = dense_layout(extents);
  for (std::size_t axis = steps_.size(); axis-- > 0;) {
    const std::int64_t positions = axis == packs.axis ? packs.lanes : 1;
    steps_[axis] = {positions * flat.strides[axis], positions * layout.strides[axis], reach_};
    reach_ += (extents[axis] - 1) / positions * steps_[axis].stride;
  }
}

std::int64_t Projection::address_of(std::int64_t item) const {
  std::int64_t address = offset_;
  for (const Step& step : steps_) {
    address += item / step.items * step.stride;
    item %= step.items;
  }
  return address;
}

std::int64_t Projection::first_from(std::int64_t address) const {
  std::int64_t rest = address - offset_;
  if (rest > reach_) return size_;
  std::int64_t item = 0;
  for (const Step& step : steps_) {
    if (rest <= step.inner_reach) continue;
    const std::int64_t count = divide_up(rest - step.inner_reach, step.stride);
    item += count * step.items;
    rest -= count * step.stride;
  }
  return item;
}

}  // namespace tilecl::detail
