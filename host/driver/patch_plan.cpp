#include "host/driver/patch_plan.hpp"

#include <algorithm>

#include "host/core/shape.hpp"
#include "host/driver/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

std::vector<std::int64_t> unless_single(std::vector<std::int64_t> patch) {
  return std::ranges::max(patch) > 1 ? std::move(patch) : std::vector<std::int64_t>{};
}

/// Whether an input is the same along the axis, and another load at each of the steps that are reduced.
bool shares_loads_along(std::size_t axis, std::span<const Binding> inputs, const std::vector<bool>& kept) {
  return std::ranges::any_of(inputs, [&](const Binding& input) {
    if (!input.buffer || input.layout.strides[axis] != 0) return false;
    bool moves = std::ranges::any_of(input.layout.taps, [](const Axis& tap) { return tap.stride != 0; });
    for (std::size_t other = 0; other < kept.size(); ++other)
      moves = moves || (!kept[other] && input.layout.strides[other] != 0);
    return moves;
  });
}

}  // namespace

std::vector<std::int64_t> window_patch(const KernelForm& form, const Shape& extents,
                                       std::span<const Binding> inputs, std::int64_t most_items,
                                       std::int64_t longest) {
  std::vector<std::size_t> axes;
  for (std::size_t axis = extents.size() - 1; axis-- > 0 && axes.size() < 2;) {
    const auto has_tap = [&](const Binding& input) {
      const std::int64_t stride = input.layout.strides[axis];
      return input.buffer && stride != 0 && std::ranges::count(input.layout.taps, stride, &Axis::stride) > 0;
    };
    if (std::ranges::any_of(inputs, has_tap)) axes.push_back(axis);
  }
  std::vector<std::int64_t> patch(extents.size(), 1);
  for (std::int64_t items = 2 * form.lanes, turn = 0; items <= most_items && !axes.empty();
       items *= 2, ++turn) {
    const std::size_t axis = axes[turn % axes.size()];
    if (2 * patch[axis] <= std::min(extents[axis], longest)) patch[axis] *= 2;
  }
  return unless_single(std::move(patch));
}

std::vector<std::int64_t> pairs_patch(const KernelForm& form, const Shape& extents,
                                      std::span<const Binding> inputs, const std::vector<bool>& kept,
                                      std::int64_t most_items) {
  constexpr std::int64_t least_uses = 8;
  constexpr std::int64_t widest = 4;
  const auto is_read_again = [&](const Binding& input) {
    return !input.buffer ||
           footprint(input.layout, {Shape(extents.size()), extents}) <= count_items(extents) / least_uses;
  };
  if (!std::ranges::all_of(inputs, is_read_again)) return {};
  std::vector<std::int64_t> patch(extents.size(), 1);
  std::int64_t items = form.lanes;
  for (std::size_t place = patch.size(); place-- > 0;) {
    const std::size_t axis = form.domain_axis(place);
    if (!kept[axis] || !shares_loads_along(axis, inputs, kept)) continue;
    // Neighbouring work-items have to stay close along the lanes. A short axis, such as a vector's, is taken
    // whole.
    const std::int64_t length = form.length(extents, place);
    const std::int64_t room =
        std::min(most_items / items, axis == form.inner.back() ? widest / form.lanes : most_items);
    patch[place] = length <= room ? length : power_below(room);
    items *= patch[place];
  }
  return unless_single(std::move(patch));
}

std::int64_t serial_unroll(const Expression& expression, std::int64_t items, const runtime::Tuning& tuning) {
  if (!expression.serial) return 1;
  const std::int64_t length = expression.serial->extents.back();
  const std::int64_t most =
      std::max<std::int64_t>(tuning[tunables::serial_code] / (items * (expression.serial->term + 1)), 1);
  // Equal parts leave few steps over.
  return length > longest_serial_run ? power_below(std::min(most, longest_serial_run))
                                     : length / divide_up(length, most);
}

}  // namespace tilecl::detail
