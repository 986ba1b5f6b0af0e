#include "host/codegen/kernel_form.hpp"

#include <algorithm>
#include <numeric>

#include "host/codegen/tuning.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

Access access_of(const Expression& expression, const Domain& domain, std::size_t operand,
                 std::size_t lane_axis) {
  const std::int64_t stride = domain.layouts[operand].strides[lane_axis];
  if (operand < expression.inputs.size()) {
    const Storage* storage = expression.inputs[operand].storage.get();
    if (storage == nullptr) return Access::address;
    if (storage->is_host_scalar()) return Access::scalar;
    if (stride == 0) return Access::broadcast;
  }
  return stride == 1 ? Access::contiguous : Access::strided;
}

std::int64_t items_along(const std::vector<std::size_t>& axes, const Shape& extents) {
  std::int64_t items = 1;
  for (const std::size_t axis : axes) items *= extents[axis];
  return items;
}

/// The most lanes for which every pack of a contiguous operand starts at a multiple of its size, also in a
/// packed copy.
std::int64_t alignment(const Layout& layout, const Domain& domain, std::size_t lane_axis) {
  std::int64_t bits = layout.offset | std::int64_t{1} << 30;
  for (std::size_t axis = 0; axis < layout.strides.size(); ++axis) {
    if (axis != lane_axis) bits |= layout.strides[axis];
  }
  for (const Axis& tap : layout.taps) bits |= tap.stride | domain.extents[lane_axis];
  return bits & -bits;
}

std::uint32_t aligned_counters(const KernelForm& form, const Domain& domain) {
  std::uint32_t bits = 0;
  for (std::size_t input = 0; input < form.access.size(); ++input) {
    const Layout& layout = domain.layouts[input];
    if (form.access[input] == Access::address && layout.strides[form.inner.back()] == 1 &&
        layout.taps.empty() && alignment(layout, domain, form.inner.back()) >= form.lanes)
      bits |= 1U << input;
  }
  return bits;
}

/// Whether the last axis of the domain stays within a row of so many addresses, wherever the others are.
bool stays_in_rows(const Layout& layout, const Domain& domain, std::int64_t row) {
  std::int64_t last = layout.offset % row;
  const auto add = [&](const Axis& axis) {
    last += (axis.extent - 1) * (axis.stride < 0 && axis.stride % row != 0 ? row : axis.stride % row);
  };
  for (std::size_t axis = 0; axis < layout.strides.size(); ++axis)
    add({domain.extents[axis], layout.strides[axis]});
  std::ranges::for_each(layout.taps, add);
  return last < row;
}

Locality locality_of(const Input& input, const Layout& layout, const Domain& domain, const KernelForm& form) {
  if (!input.extension)
    return alignment(layout, domain, form.inner.back()) >= form.lanes ? Locality::vector : Locality::run;
  const Extension& extension = *input.extension;
  const ExtendedAxis& row = extension.axes.back();
  if (layout.strides[form.inner.back()] != 1 || form.lanes == 1 || row.size == 1) return Locality::rows;
  const bool fills_rows =
      row.size % form.lanes == 0 && alignment(layout, domain, form.inner.back()) >= form.lanes;
  if (!fills_rows && !stays_in_rows(layout, domain, row.size)) return Locality::rows;
  if (row.has_border() || row.stride != 1) return Locality::row;
  std::int64_t bits = extension.origin;
  for (const ExtendedAxis& axis : extension.axes) bits |= &axis != &row ? axis.stride : 0;
  const bool is_vector =
      form.aligned && fills_rows && bits % form.lanes == 0 && extension.border != Border::constant;
  return is_vector ? Locality::vector : Locality::run;
}

}  // namespace

std::int64_t KernelForm::members() const {
  return std::accumulate(patch.begin(), patch.end(), std::int64_t{1}, std::multiplies{});
}

std::int64_t KernelForm::length(const Shape& extents, std::size_t place) const {
  return domain_axis(place) == inner.back() ? divide_up(extents[inner.back()], lanes)
                                            : extents[domain_axis(place)];
}

std::int64_t KernelForm::steps(const Shape& extents, std::size_t place) const {
  return patch.empty() ? length(extents, place) : divide_up(length(extents, place), patch[place]);
}

std::int64_t KernelForm::rows(const Shape& extents) const {
  std::int64_t count = 1;
  for (std::size_t place = 0; place < outer.size(); ++place) count *= steps(extents, place);
  return count;
}

std::int64_t KernelForm::row_items(const Shape& extents) const { return items_along(inner, extents); }

std::int64_t KernelForm::row_packs(const Shape& extents) const {
  std::int64_t count = 1;
  for (std::size_t place = 0; place < inner.size(); ++place) count *= steps(extents, outer.size() + place);
  return count;
}

PackLimits pack_limits(const Expression& expression, const Domain& domain, const KernelForm& form) {
  const std::size_t lane_axis = form.inner.back();
  const std::size_t operands = expression.inputs.size() + form.targets;
  PackLimits limits{0, LaneRule{}.most};
  const auto add = [&](const Layout& layout, std::int64_t bytes) {
    const bool is_contiguous = layout.strides[lane_axis] == 1;
    limits.aligned_lanes =
        std::min(limits.aligned_lanes, is_contiguous ? alignment(layout, domain, lane_axis) : 1);
    limits.widest_item = std::max(limits.widest_item, bytes);
  };
  for (std::size_t operand = 0; operand < operands; ++operand) {
    if (access_of(expression, domain, operand, lane_axis) < Access::contiguous) continue;
    // A fold takes a serial reduction's results as it would take the stored ones.
    if (form.follows_imprints && operand < expression.inputs.size() && expression.inputs[operand].is_serial)
      continue;
    const bool is_spoken_for = form.follows_imprints && operand < expression.inputs.size() &&
                               expression.inputs[operand].has_imprints;
    const std::int64_t bytes = item_bytes(expression.operand_type(operand));
    add(domain.layouts[operand], is_spoken_for ? 0 : bytes);
  }
  for (std::size_t number = 0; form.follows_imprints && number < expression.imprints.size(); ++number) {
    const Layout& layout = domain.layouts[operands + number];
    const std::int64_t bytes = expression.imprints[number].item_bytes;
    if (bytes > 0 && layout.strides[lane_axis] != 0) add(layout, bytes);
  }
  if (limits.widest_item == 0)
    limits.widest_item = expression.generated_item_bytes(expression.output_type(form.targets));
  return limits;
}

KernelForm with_lanes(KernelForm form, const Expression& expression, const Domain& domain,
                      const runtime::Tuning& tuning, const LaneRule& rule) {
  const std::size_t lane_axis = form.inner.back();
  form.access.reserve(expression.inputs.size() + form.targets);
  for (std::size_t operand = 0; operand < expression.inputs.size() + form.targets; ++operand)
    form.access.push_back(access_of(expression, domain, operand, lane_axis));
  const auto [widest, aligned_lanes] = pack_limits(expression, domain, form);

  // Only short rows have a say in the lanes, so that a line's length never calls for another build.
  const std::int64_t width = domain.extents[lane_axis];
  const bool is_line = domain.extents.size() == 1;
  form.aligned = tuning[tunables::aligned_packs] != 0;
  form.lanes = power_below(std::min(rule.most, tuning[tunables::pack_bytes] / widest));
  if (form.aligned) form.lanes = std::min(form.lanes, power_below(aligned_lanes));
  if (!is_line) form.lanes = std::min(form.lanes, power_below(width));
  const bool divides = rule.must_divide || (form.aligned && !is_line);
  if (divides) form.lanes = std::min(form.lanes, width & -width);
  form.whole_packs = divides || form.lanes == 1;
  if (expression.calls_user()) form.aligned_counters = aligned_counters(form, domain);
  if (!expression.serial && !expression.has_extensions()) return form;
  for (std::size_t input = 0; input < expression.inputs.size(); ++input)
    form.localities.push_back(locality_of(expression.inputs[input], domain.layouts[input], domain, form));
  return form;
}

std::int64_t staged_bytes(const KernelForm& form, const Expression& expression) {
  std::int64_t bytes = 0;
  for (std::size_t input = 0; input < expression.inputs.size(); ++input)
    bytes += form.stages(input) ? item_bytes(expression.operand_type(input)) : 0;
  return bytes;
}

std::int64_t most_unroll(std::int64_t lanes, std::int64_t wanted, const runtime::Tuning& tuning) {
  constexpr std::int64_t most_items = 32;
  return power_below(std::min(lanes == 1 ? tuning[tunables::single_loads] : wanted, most_items / lanes));
}

std::int64_t unroll_for(const KernelForm& form, const Expression& expression, std::int64_t wanted,
                        const runtime::Tuning& tuning) {
  constexpr std::int64_t most_unrolled = 256;
  const auto instructions = static_cast<std::int64_t>(expression.code.size());
  // Ties come with a loop over the outer axes, which need not load an input that is still along them.
  const auto is_invariant = [&](std::size_t input) {
    return !form.ties.empty() &&
           std::all_of(form.ties[input].axes.begin(), form.ties[input].axes.begin() + std::ssize(form.outer),
                       [](int tie) { return tie == Ties::still; });
  };
  const std::int64_t loads = std::ranges::count_if(expression.code, [&](const Instruction& step) {
    return step.op == Instruction::Op::load && form.access[step.from[0]] >= Access::contiguous &&
           !is_invariant(step.from[0]);
  });
  const std::int64_t in_flight = form.lanes == 1 ? tuning[tunables::single_loads] : wanted;
  return power_below(
      std::min({in_flight / std::max<std::int64_t>(loads, 1), most_unroll(form.lanes, wanted, tuning),
                most_unrolled / form.lanes / instructions}));
}

}  // namespace tilecl::detail
