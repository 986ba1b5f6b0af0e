#include "host/driver/stencil.hpp"

#include <algorithm>

#include "host/core/shape.hpp"

namespace tilecl::detail {
namespace {

/// Each pattern of shifts is a kernel of its own, so only near ones count. The last axis may hold several
/// channels for each item.
constexpr std::int64_t farthest_shift = 4;
constexpr std::int64_t farthest_shift_in_row = 16;

/// How far on a roll reads along each axis, if the input is all of a roll by a few items.
std::optional<Shape> shifts_of_roll(const Input& input, const Layout& layout, const Shape& extents) {
  if (!input.extension || input.extension->border != Border::wrap || layout.offset != 0 ||
      !is_dense(layout, extents) ||
      !std::ranges::equal(input.extension->axes, extents, {}, &ExtendedAxis::size))
    return std::nullopt;
  Shape shifts;
  for (const ExtendedAxis& axis : input.extension->axes) {
    shifts.push_back(2 * axis.before <= axis.size ? -axis.before : axis.size - axis.before);
    if (axis.size != axis.extent || std::abs(shifts.back()) > farthest_shift) return std::nullopt;
  }
  return shifts;
}

Layout stored_layout(const Extension& extension) {
  Layout layout{extension.origin};
  for (const ExtendedAxis& axis : extension.axes) layout.strides.push_back(axis.stride);
  return layout;
}

/// Makes an input that is a roll, the other rolls of that array and the array itself slices of one padded
/// array.
void pad_for_rolls(BoundMap& map, std::size_t first) {
  const Extension rolled = *map.expression.inputs[first].extension;
  std::vector<std::pair<std::size_t, Shape>> members;
  for (std::size_t at = 0; at < map.expression.inputs.size(); ++at) {
    const Input& input = map.expression.inputs[at];
    const Binding& binding = map.bindings[at];
    const std::optional<Shape> shifts =
        input.extension ? shifts_of_roll(input, binding.layout, map.extents) : Shape(map.extents.size());
    if (shifts && binding.buffer == map.bindings[first].buffer &&
        (input.extension ? stored_layout(*input.extension) : binding.layout) == stored_layout(rolled))
      members.emplace_back(at, *shifts);
  }
  const auto padded = std::make_shared<Extension>(rolled);
  Shape sizes;
  for (std::size_t axis = 0; axis < padded->axes.size(); ++axis) {
    std::int64_t reach = 0;
    for (const auto& [input, shifts] : members) reach = std::max(reach, std::abs(shifts[axis]));
    padded->axes[axis].before = reach;
    sizes.push_back(padded->axes[axis].size += 2 * reach);
  }
  if (count_items(sizes) > INT32_MAX) return;
  for (auto& [input, shifts] : members) {
    for (std::size_t axis = 0; axis < shifts.size(); ++axis) shifts[axis] += padded->axes[axis].before;
    map.expression.inputs[input].extension = padded;
    map.bindings[input].layout = moved_to(dense_layout(sizes), {shifts, map.extents});
  }
}

/// The domain has joined the axes of rolled arrays, since those are dense.
void pad_for_rolls(BoundMap& map) {
  for (std::size_t at = 0; at < map.expression.inputs.size(); ++at) {
    const Input& input = map.expression.inputs[at];
    if (!input.extension) continue;
    Shape sizes;
    for (const ExtendedAxis& axis : input.extension->axes) sizes.push_back(axis.size);
    if (count_items(sizes) == count_items(map.extents) && map.reshape(sizes) &&
        shifts_of_roll(input, map.bindings[at].layout, sizes))
      pad_for_rolls(map, at);
  }
}

/// The few steps along each axis that lead from one input's items to the other's, if there are such.
std::optional<Shape> shifts_between(const BoundMap& map, std::size_t from, std::size_t to) {
  const Binding& a = map.bindings[from];
  const Binding& b = map.bindings[to];
  if (!a.buffer || a.buffer != b.buffer || a.layout.strides != b.layout.strides || !a.layout.taps.empty() ||
      !b.layout.taps.empty() || map.expression.inputs[from].extension != map.expression.inputs[to].extension)
    return std::nullopt;
  Shape shifts;
  std::int64_t rest = b.layout.offset - a.layout.offset;
  for (const std::int64_t stride : a.layout.strides) {
    shifts.push_back(stride > 0 ? (rest + (rest < 0 ? -stride : stride) / 2) / stride : 0);
    rest -= shifts.back() * stride;
    if (std::abs(shifts.back()) >
        (shifts.size() == map.extents.size() ? farthest_shift_in_row : farthest_shift))
      return std::nullopt;
  }
  return rest == 0 ? std::optional(shifts) : std::nullopt;
}

/// Where the loads of one input are found after the merging.
struct NewLoad {
  int input = -1;
  int tap = 0;
};

/// Adds one input to `merged` for the input `first` and those near it. Returns whether they lie in several
/// rows.
bool merge_near(const BoundMap& map, std::size_t first, BoundMap& merged, std::vector<NewLoad>& loads) {
  std::vector<std::pair<std::size_t, Shape>> members{{first, Shape(map.extents.size())}};
  for (std::size_t at = first + 1; at < loads.size(); ++at) {
    if (const auto shifts = loads[at].input < 0 ? shifts_between(map, first, at) : std::nullopt)
      members.emplace_back(at, *shifts);
  }
  for (const auto& [input, shifts] : members) loads[input].input = static_cast<int>(merged.bindings.size());
  Layout& layout = merged.bindings.emplace_back(map.bindings[first]).layout;
  bool crosses_rows = false;
  for (std::size_t axis = 0; axis < map.extents.size(); ++axis) {
    const auto shift = [&](const auto& member) { return member.second[axis]; };
    const std::int64_t least = shift(std::ranges::min(members, {}, shift));
    const std::int64_t extent = shift(std::ranges::max(members, {}, shift)) - least + 1;
    if (extent == 1) continue;
    layout.offset += least * layout.strides[axis];
    layout.taps.push_back({extent, layout.strides[axis]});
    for (const auto& [input, shifts] : members)
      loads[input].tap = static_cast<int>(loads[input].tap * extent + shifts[axis] - least);
    crosses_rows = crosses_rows || axis + 1 < map.extents.size();
  }
  merged.expression.inputs.emplace_back(map.expression.inputs[first]).layout = layout;
  return crosses_rows;
}

}  // namespace

bool BoundMap::reshape(const Shape& shape) {
  std::vector<Binding> moved = bindings;
  for (Binding& binding : moved) {
    // A scalar has no layout.
    binding.layout.strides.resize(extents.size());
    std::optional<Layout> layout = reshaped(binding.layout, extents, shape);
    if (!layout) return false;
    binding.layout = std::move(*layout);
  }
  bindings = std::move(moved);
  extents = shape;
  return true;
}

std::optional<BoundMap> as_stencil(const Expression& expression, const Shape& extents,
                                   std::span<const Binding> bindings) {
  const std::span inputs = bindings.first(expression.inputs.size());
  const auto is_read_twice = [&](const Binding& binding) {
    return binding.buffer && std::ranges::count(inputs, binding.buffer, &Binding::buffer) > 1;
  };
  if (std::ranges::none_of(inputs, is_read_twice)) return std::nullopt;
  BoundMap map{expression, extents, {bindings.begin(), bindings.end()}};
  for (Binding& binding : map.bindings) binding.layout.strides.resize(extents.size());
  pad_for_rolls(map);

  BoundMap merged{map.expression, map.extents, {}};
  merged.expression.inputs.clear();
  std::vector<NewLoad> loads(inputs.size());
  bool crosses_rows = false;
  for (std::size_t input = 0; input < loads.size(); ++input) {
    if (loads[input].input < 0 && merge_near(map, input, merged, loads)) crosses_rows = true;
  }
  if (!crosses_rows) return std::nullopt;
  for (Instruction& step : merged.expression.code) {
    if (step.op != Instruction::Op::load) continue;
    step.from[1] += loads[step.from[0]].tap;
    step.from[0] = loads[step.from[0]].input;
  }
  merged.bindings.insert(merged.bindings.end(), map.bindings.begin() + std::ssize(inputs),
                         map.bindings.end());
  return merged;
}

}  // namespace tilecl::detail
