#include "host/codegen/kernel_form.hpp"

#include <algorithm>

#include "host/codegen/tuning.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

Access access_of(const Input& input, std::int64_t stride) {
  if (!input.storage) return Access::address;
  if (input.storage->size() == 1) return Access::scalar;
  if (stride == 0) return Access::broadcast;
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

}  // namespace

std::int64_t KernelForm::rows(const Shape& extents) const { return items_along(outer, extents); }

std::int64_t KernelForm::row_items(const Shape& extents) const { return items_along(inner, extents); }

std::int64_t KernelForm::row_packs(const Shape& extents) const {
  const std::int64_t width = extents[inner.back()];
  return row_items(extents) / width * divide_up(width, lanes);
}

KernelForm with_lanes(KernelForm form, const Expression& expression, const Domain& domain,
                      const runtime::Tuning& tuning, const LaneRule& rule) {
  const std::size_t lane_axis = form.inner.back();
  std::int64_t widest = 0;
  std::int64_t aligned_lanes = rule.most;
  const auto add = [&](Access access, DType dtype) {
    const Layout& layout = domain.layouts[form.access.size()];
    form.access.push_back(access);
    if (access == Access::strided) aligned_lanes = 1;
    if (access == Access::contiguous)
      aligned_lanes = std::min(aligned_lanes, alignment(layout, domain, lane_axis));
    if (access >= Access::contiguous) widest = std::max(widest, item_bytes(dtype));
  };
  for (const Input& input : expression.inputs) {
    add(access_of(input, domain.layouts[form.access.size()].strides[lane_axis]),
        input.storage ? input.storage->dtype() : DType::int64);
  }
  if (form.has_target) {
    add(domain.layouts.back().strides[lane_axis] == 1 ? Access::contiguous : Access::strided,
        expression.dtype());
  }

  // Only short rows have a say in the lanes, so that a line's length never calls for another build.
  const std::int64_t width = domain.extents[lane_axis];
  const bool is_line = domain.extents.size() == 1;
  form.aligned = tuning[tunables::aligned_packs] != 0;
  // Random numbers are such functions, and come in blocks of four words.
  const bool calls_user = std::ranges::any_of(expression.code, [](const Instruction& step) {
    return step.function != nullptr && step.function->user != nullptr;
  });
  if (widest == 0) widest = calls_user ? 4 : item_bytes(expression.dtype());
  form.lanes = power_below(std::min(rule.most, tuning[tunables::pack_bytes] / widest));
  if (form.aligned) form.lanes = std::min(form.lanes, power_below(aligned_lanes));
  if (!is_line) form.lanes = std::min(form.lanes, power_below(width));
  const bool divides = rule.must_divide || (form.aligned && !is_line);
  if (divides) form.lanes = std::min(form.lanes, width & -width);
  form.whole_packs = divides || form.lanes == 1;
  if (calls_user) form.aligned_counters = aligned_counters(form, domain);
  return form;
}

std::int64_t unroll_for(const KernelForm& form, const Expression& expression, std::int64_t wanted,
                        const runtime::Tuning& tuning) {
  constexpr std::int64_t most_items = 32;
  constexpr std::int64_t most_instructions = 256;
  const auto instructions = static_cast<std::int64_t>(expression.code.size());
  const std::int64_t loads = std::ranges::count_if(expression.code, [&](const Instruction& step) {
    return step.op == Instruction::Op::load && form.access[step.from[0]] >= Access::contiguous;
  });
  const std::int64_t in_flight = form.lanes == 1 ? tuning[tunables::single_loads] : wanted;
  return power_below(std::min({in_flight / std::max<std::int64_t>(loads, 1), most_items / form.lanes,
                               most_instructions / form.lanes / instructions}));
}

}  // namespace tilecl::detail
