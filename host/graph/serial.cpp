#include "host/graph/serial.hpp"

#include <algorithm>
#include <numeric>

#include "host/core/shape.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

struct SerialAxes {
  std::vector<std::size_t> kept;  ///< Those of more than one item, as are the reduced ones.
  std::vector<std::size_t> reduced;
};

/// The reduced axis along which a window slides, and whose loads neighbouring outputs can share best.
std::optional<std::size_t> sliding_axis(const Shape& shape, const SerialAxes& axes,
                                        std::span<const Layout* const> layouts) {
  std::optional<std::size_t> best;
  for (const std::size_t axis : axes.reduced) {
    const bool overlaps = std::ranges::any_of(layouts, [&](const Layout* layout) {
      const std::int64_t step = std::abs(layout->strides[axis]);
      return std::ranges::any_of(axes.kept, [&](std::size_t kept) {
        const std::int64_t stride = std::abs(layout->strides[kept]);
        return step != 0 && stride >= step && stride < step * shape[axis];
      });
    });
    // Rows share through registers, which is cheaper than the staging that sharing along a row needs.
    if (overlaps && (!best || shape[axis] > 2 * shape[*best])) best = axis;
  }
  return best;
}

bool pairs_two_lists(const Shape& shape, const SerialAxes& axes, std::span<const Layout* const> layouts) {
  constexpr std::int64_t shortest_list = 16;
  const auto is_list = [&](std::size_t kept) {
    return shape[kept] >= shortest_list && std::ranges::any_of(layouts, [&](const Layout* layout) {
             return layout->strides[kept] == 0 && layout->strides[axes.reduced.back()] != 0 &&
                    std::ranges::any_of(axes.kept,
                                        [&](std::size_t other) { return layout->strides[other] != 0; });
           });
  };
  return std::ranges::count_if(axes.kept, is_list) >= 2;
}

/// For each axis of the expression that loads a reduction's results so, the operand's axis that it steps
/// along.
std::optional<std::vector<std::optional<std::size_t>>> operand_axes(const Shape& shape, const Layout& load,
                                                                    const Node& node) {
  const Reduction& reduction = *node.as<Reduction>();
  const Shape& operand = node.operands[0]->shape;
  const Layout numbers = counting(operand, reduction.order, reduction.reduced, false);
  if (load.offset != 0 || !load.taps.empty() || count_items(shape) != node.size()) return std::nullopt;
  std::vector<std::optional<std::size_t>> axes(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    for (std::size_t own = 0; own < operand.size() && shape[axis] > 1; ++own) {
      if (!reduction.reduced[own] && operand[own] == shape[axis] &&
          numbers.strides[own] == load.strides[axis])
        axes[axis] = own;
    }
    if (shape[axis] > 1 && !axes[axis]) return std::nullopt;
  }
  return axes;
}

/// The items over that shape, with their reduced axes as the first taps of each input.
Expression terms_over(const Shape& shape, std::span<const std::optional<std::size_t>> axes,
                      const Reduction& reduction, Expression items, SerialReduction& serial) {
  std::vector<std::size_t> reduced = reduction.order;
  std::erase_if(reduced,
                [&](std::size_t axis) { return !reduction.reduced[axis] || items.shape[axis] == 1; });
  const std::size_t unused = serial_axes - reduced.size();
  serial.extents.fill(1);
  for (std::size_t at = 0; at < reduced.size(); ++at)
    serial.extents.at(unused + at) = items.shape[reduced[at]];
  items.forget_imprints();
  for (Input& input : items.inputs) input.is_serial = true;
  return viewed(std::move(items), shape, [&](const Layout& from) {
    Layout layout{from.offset, {}, std::vector<Axis>(unused)};
    for (const std::optional<std::size_t>& axis : axes)
      layout.strides.push_back(axis ? from.strides[*axis] : 0);
    for (const std::size_t axis : reduced) {
      const std::int64_t stride = from.strides[axis];
      layout.taps.push_back({stride != 0 ? serial.extents.at(layout.taps.size()) : 1, stride});
    }
    layout.taps.insert(layout.taps.end(), from.taps.begin(), from.taps.end());
    return layout;
  });
}

}  // namespace

std::optional<std::vector<std::size_t>> serial_order(const Expression& items,
                                                     const std::vector<bool>& reduced, const Reducer& reducer,
                                                     const MemoryPlan& memory) {
  // The outputs alone have to fill a device, and the smallest tile has to hold a pack of them.
  constexpr std::int64_t least_outputs = 4096;
  constexpr std::int64_t outputs_per_step = 32;
  constexpr std::int64_t longest = 16384;
  constexpr std::int64_t widest_pack = 256;
  SerialAxes axes;
  std::int64_t length = 1;
  for (std::size_t axis = 0; axis < reduced.size(); ++axis) {
    if (items.shape[axis] > 1) (reduced[axis] ? axes.reduced : axes.kept).push_back(axis);
    if (reduced[axis]) length *= items.shape[axis];
  }
  const std::int64_t count = count_items(items.shape);
  if (length < 2 || length > std::min(longest, memory.chunk_bytes() / widest_pack) || reducer.is_ordered() ||
      reducer.is_exact() || count / length < std::max(least_outputs, outputs_per_step * length) ||
      axes.reduced.size() > (reducer.takes_position ? 1 : serial_axes))
    return std::nullopt;
  const std::vector<const Layout*> layouts = items.written_layouts();
  const auto is_read_again = [&](const Layout* layout) {
    return footprint(*layout, {Shape(reduced.size()), items.shape}) <= count / 2;
  };
  if (!std::ranges::all_of(layouts, is_read_again)) return std::nullopt;
  const std::optional<std::size_t> sliding = sliding_axis(items.shape, axes, layouts);
  if (!sliding && !pairs_two_lists(items.shape, axes, layouts)) return std::nullopt;

  std::vector<std::size_t> order(reduced.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t axis) {
    return axis == sliding ? 2 : reduced[axis] ? 1 : 0;
  });
  return order;
}

std::optional<Expression> with_serial(const Expression& expression, const Node& reduction,
                                      const Expression& items) {
  const Reduction& definition = *reduction.as<Reduction>();
  const auto load = std::ranges::find(expression.inputs, definition.placeholder, &Input::storage);
  if (std::ranges::count(expression.inputs, definition.placeholder, &Input::storage) != 1)
    return std::nullopt;
  const auto axes = operand_axes(expression.shape, load->layout, reduction);
  if (!axes) return std::nullopt;

  Expression result{expression.shape};
  SerialReduction serial{.reducer = &definition.reducer, .result = *load};
  serial.term = result.include(terms_over(expression.shape, *axes, definition, items, serial));
  result.serial = serial;
  result.include(expression);
  result.imprints.push_back({load->layout, item_bytes(reduction.dtype)});
  return result.is_bounded() ? std::optional(std::move(result)) : std::nullopt;
}

bool slides(const Expression& expression) {
  return std::ranges::any_of(expression.inputs, [](const Input& input) {
    const std::int64_t step = input.is_serial ? std::abs(input.layout.taps[serial_axes - 1].stride) : 0;
    return step != 0 && std::ranges::any_of(input.layout.strides, [&](std::int64_t stride) {
             return std::abs(stride) >= step &&
                    std::abs(stride) < step * input.layout.taps[serial_axes - 1].extent;
           });
  });
}

}  // namespace tilecl::detail
