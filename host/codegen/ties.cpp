#include "host/codegen/ties.hpp"

#include <algorithm>

#include "host/core/layout.hpp"

namespace tilecl::detail {
namespace {

/// The axis of the extended array that each of the moves steps along, if none of them ever leaves its axis.
std::optional<std::vector<int>> extended_axes(const Extension& extension, std::int64_t offset,
                                              const std::vector<Axis>& moves) {
  Shape sizes;
  for (const ExtendedAxis& axis : extension.axes) sizes.push_back(axis.size);
  const Shape strides = dense_layout(sizes).strides;
  Shape last(sizes.size());
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) last[axis] = offset / strides[axis] % sizes[axis];
  std::vector<int> axes;
  for (const Axis& move : moves) {
    const auto found = std::ranges::find(strides, move.stride);
    axes.push_back(move.stride == 0 ? Ties::still : static_cast<int>(found - strides.begin()));
    if (move.stride == 0) continue;
    if (found == strides.end()) return std::nullopt;
    last[axes.back()] += move.extent - 1;
    if (last[axes.back()] >= sizes[axes.back()]) return std::nullopt;
  }
  return offset >= 0 ? std::optional(axes) : std::nullopt;
}

int tie_of_tap(const Axis& tap, std::span<const Axis> axes, const KernelForm& form) {
  if (tap.stride == 0) return Ties::still;
  for (std::size_t axis = 0; axis < form.patch.size(); ++axis) {
    if (form.patch[axis] > 1 && axes[axis].stride == tap.stride) return static_cast<int>(axis);
  }
  return tap.stride == 1 ? Ties::unit : Ties::own;
}

}  // namespace

void tie_inputs(KernelForm& form, const Expression& expression, const Shape& extents,
                std::span<const Binding> bindings) {
  const std::size_t rank = form.outer.size() + form.inner.size();
  form.ties.assign(expression.inputs.size(), {});
  for (std::size_t input = 0; input < expression.inputs.size(); ++input) {
    if (form.access[input] == Access::scalar) continue;
    const Layout& layout = bindings[input].layout;
    std::vector<Axis> moves;
    for (std::size_t axis = 0; axis < rank; ++axis)
      moves.push_back({extents[form.domain_axis(axis)], layout.strides[form.domain_axis(axis)]});
    moves.insert(moves.end(), layout.taps.begin(), layout.taps.end());

    Ties& ties = form.ties[input];
    const Extension* extension = expression.inputs[input].extension.get();
    if (const auto axes =
            extension != nullptr ? extended_axes(*extension, layout.offset, moves) : std::nullopt) {
      const auto first_tap = axes->begin() + static_cast<std::ptrdiff_t>(rank);
      ties = {{axes->begin(), first_tap}, {first_tap, axes->end()}, true};
      continue;
    }
    for (std::size_t axis = 0; axis < rank; ++axis)
      ties.axes.push_back(moves[axis].stride == 0 ? Ties::still : Ties::own);
    for (const Axis& tap : layout.taps) ties.taps.push_back(tie_of_tap(tap, moves, form));
  }
}

}  // namespace tilecl::detail
