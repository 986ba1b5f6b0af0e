#include "host/core/layout.hpp"

#include <algorithm>
#include <numeric>

#include "host/core/shape.hpp"

namespace tilecl::detail {

Layout dense_layout(const Shape& shape) {
  Layout layout{0, std::vector<std::int64_t>(shape.size())};
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) layout.strides[axis] = stride;
  return layout;
}

bool is_dense(const Layout& layout, const Shape& shape) {
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
    if (shape[axis] != 1 && layout.strides[axis] != stride) return false;
  }
  return layout.taps.empty();
}

bool is_c_order(const std::vector<std::size_t>& order, const Shape& shape) {
  std::vector<std::size_t> long_axes = order;
  std::erase_if(long_axes, [&](std::size_t axis) { return shape[axis] == 1; });
  return std::ranges::is_sorted(long_axes);
}

bool is_turned(const Layout& layout, std::size_t contiguous, std::size_t other) {
  return std::abs(layout.strides[contiguous]) == 1 && std::abs(layout.strides[other]) >= shortest_turn &&
         layout.taps.empty();
}

std::optional<Layout> reshaped(const Layout& layout, const Shape& from, const Shape& to) {
  Layout result{layout.offset, std::vector<std::int64_t>(to.size()), layout.taps};
  if (count_items(from) == 0) return result;
  // From the back, each new axis takes its extent out of a run of old axes that step as one.
  Axis run;
  std::size_t next = from.size();
  for (std::size_t axis = to.size(); axis-- > 0;) {
    while (run.extent % to[axis] != 0) {
      const Axis old{from[next - 1], layout.strides[next - 1]};
      --next;
      if (old.extent == 1) continue;
      if (run.extent == 1) run.stride = old.stride;
      if (old.stride != run.stride * run.extent) return std::nullopt;
      run.extent *= old.extent;
    }
    result.strides[axis] = run.stride;
    run = {run.extent / to[axis], run.stride * to[axis]};
  }
  return result;
}

Layout broadcast(Layout layout, const Shape& from, const Shape& to) {
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] == 1) layout.strides[axis] = 0;
  }
  layout.strides.insert(layout.strides.begin(), to.size() - from.size(), 0);
  return layout;
}

Layout moved_to(Layout layout, const Box& box) {
  for (std::size_t axis = 0; axis < box.first.size(); ++axis) {
    layout.offset += box.first[axis] * layout.strides[axis];
  }
  return layout;
}

Layout at_tap(Layout layout, std::int64_t number) {
  for (; !layout.taps.empty(); layout.taps.pop_back()) {
    layout.offset += number % layout.taps.back().extent * layout.taps.back().stride;
    number /= layout.taps.back().extent;
  }
  return layout;
}

Layout within_buffer(const Layout& layout, const Box& box, std::int64_t origin) {
  Layout result = moved_to(layout, box);
  result.offset -= origin;
  for (std::size_t axis = 0; axis < box.extents.size(); ++axis) {
    if (box.extents[axis] == 1) result.strides[axis] = 0;
  }
  return result;
}

Span span_of(const Layout& layout, const Box& box) {
  Span span{layout.offset, layout.offset};
  const auto widen = [&](std::int64_t first, const Axis& axis) {
    const std::int64_t reach = (axis.extent - 1) * axis.stride;
    span.low += first * axis.stride + std::min<std::int64_t>(reach, 0);
    span.high += first * axis.stride + std::max<std::int64_t>(reach, 0);
  };
  for (std::size_t axis = 0; axis < box.first.size(); ++axis) {
    widen(box.first[axis], {box.extents[axis], layout.strides[axis]});
  }
  for (const Axis& tap : layout.taps) widen(0, tap);
  return span;
}

std::int64_t footprint(const Layout& layout, const Box& box) {
  const Span span = span_of(layout, box);
  const std::int64_t hull = span.high - span.low + 1;
  std::int64_t items = 1;
  for (std::size_t axis = 0; axis < box.extents.size(); ++axis) {
    if (layout.strides[axis] != 0) items *= box.extents[axis];
  }
  for (const Axis& tap : layout.taps) items = std::min(items, hull) * tap.extent;
  return std::min(items, hull);
}

Domain collapse(const Domain& domain, const std::vector<std::size_t>& order) {
  Domain result;
  for (const Layout& layout : domain.layouts) result.layouts.push_back({layout.offset, {}, layout.taps});
  const auto continues_last = [&](std::size_t axis) {
    if (result.extents.empty() || result.reduced.back() != domain.reduced[axis]) return false;
    return std::ranges::equal(result.layouts, domain.layouts, [&](const Layout& kept, const Layout& given) {
      return kept.strides.back() == given.strides[axis] * domain.extents[axis];
    });
  };
  const auto open_axis = [&](bool reduced) {
    result.extents.push_back(1);
    result.reduced.push_back(reduced);
    for (Layout& layout : result.layouts) layout.strides.push_back(0);
  };
  for (const std::size_t axis : order) {
    if (domain.extents[axis] == 1) continue;
    if (!continues_last(axis)) open_axis(domain.reduced[axis]);
    result.extents.back() *= domain.extents[axis];
    for (std::size_t operand = 0; operand < result.layouts.size(); ++operand) {
      result.layouts[operand].strides.back() = domain.layouts[operand].strides[axis];
    }
  }
  if (result.extents.empty()) open_axis(false);
  return result;
}

Layout counting(const Shape& shape, const std::vector<std::size_t>& order, const std::vector<bool>& reduced,
                bool chosen) {
  Layout layout{0, std::vector<std::int64_t>(shape.size())};
  std::int64_t stride = 1;
  for (std::size_t place = order.size(); place-- > 0;) {
    const std::size_t axis = order[place];
    if (reduced[axis] != chosen) continue;
    layout.strides[axis] = stride;
    stride *= shape[axis];
  }
  return layout;
}

Domain collapse(const Shape& shape, std::vector<Layout> layouts) {
  std::vector<std::size_t> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  return collapse(Domain{shape, std::move(layouts), std::vector<bool>(shape.size())}, order);
}

}  // namespace tilecl::detail
