#include "host/driver/map_kernel.hpp"

#include <algorithm>
#include <optional>

#include "host/codegen/cost.hpp"
#include "host/codegen/generator.hpp"
#include "host/codegen/vendor_paths.hpp"
#include "host/driver/patch_kernel.hpp"
#include "host/driver/tuning.hpp"
#include "host/storage/storage.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {

namespace {

/// A bit for each input that is contiguous along the one axis, and jumps along the other.
std::uint32_t inputs_along(const Expression& expression, const Domain& domain, std::size_t contiguous,
                           std::size_t other) {
  std::uint32_t bits = 0;
  for (std::size_t input = 0; input < expression.inputs.size(); ++input) {
    if (expression.inputs[input].storage && is_turned(domain.layouts[input], contiguous, other))
      bits |= 1U << input;
  }
  return bits;
}

/// Whether a square array meets its own transpose.
bool meets_own_transpose(const Expression& expression, const Domain& domain) {
  if (domain.extents.size() != 2 || domain.extents[0] != domain.extents[1]) return false;
  for (std::size_t input = 0; input < expression.inputs.size(); ++input) {
    Layout mirrored = domain.layouts[input];
    std::ranges::reverse(mirrored.strides);
    for (std::size_t other = 0; other < input; ++other) {
      if (expression.inputs[other].storage == expression.inputs[input].storage &&
          domain.layouts[other] == mirrored)
        return true;
    }
  }
  return false;
}

}  // namespace

std::optional<std::size_t> transposed_axis(const Expression& expression, const Domain& domain,
                                           std::int64_t least_bytes) {
  const std::size_t last = domain.extents.size() - 1;
  if (domain.extents[last] < shortest_turn || expression.serial || !expression.outputs.empty())
    return std::nullopt;
  for (std::size_t input = 0; input < expression.inputs.size(); ++input) {
    const std::vector<std::int64_t>& strides = domain.layouts[input].strides;
    const Storage* storage = expression.inputs[input].storage.get();
    if (storage == nullptr || std::abs(strides[last]) < shortest_turn) continue;
    if (storage->size() * item_bytes(storage->dtype()) < least_bytes) continue;
    for (std::size_t axis = 0; axis < last; ++axis) {
      if (std::abs(strides[axis]) == 1 && domain.extents[axis] >= shortest_turn) return axis;
    }
  }
  return std::nullopt;
}

MapKernel::MapKernel(runtime::Device& device, const Expression& expression, const Domain& domain)
    : device_(device), expression_(expression) {
  const runtime::Tuning& tuning = device.tuning();
  KernelForm form{.targets = domain.layouts.size() - expression.inputs.size()};
  const std::optional<std::size_t> turned = transposed_axis(expression, domain, 0);
  for (std::size_t axis = 0; axis < domain.extents.size(); ++axis) {
    (turned && axis != *turned ? form.outer : form.inner).push_back(axis);
  }
  form_ = with_lanes(std::move(form), expression, domain, tuning, turned ? LaneRule{1} : LaneRule{});
  if (!turned) {
    group_ = group_size(device, tuning[tunables::map_group]);
    unroll_ = unroll_for(form_, expression, tuning[tunables::map_loads], tuning);
    return;
  }
  side_ = power_below(tuning[tunables::transpose_side]);
  straight_ = inputs_along(expression, domain, domain.extents.size() - 1, *turned);
  if (straight_ != 0)
    form_.staged = straight_ | inputs_along(expression, domain, *turned, domain.extents.size() - 1);
  mirrors_ = straight_ != 0 && meets_own_transpose(expression, domain);
  // The cache then has to hold the squares too.
  if (mirrors_) side_ = std::max<std::int64_t>(side_ / 2, std::min(side_, 2 * shortest_turn));
  const std::int64_t bytes =
      form_.staged != 0 ? staged_bytes(form_, expression) : item_bytes(expression.dtype());
  while (std::cmp_greater(side_ * (side_ + 1) * bytes, device.limits().local)) side_ /= 2;
  group_ = group_size(device, std::min(tuning[tunables::transpose_group], side_ * side_));
  unroll_ = std::min(side_ * side_ / group_, power_below<std::int64_t>(64 / std::ssize(expression.code)));
}

void MapKernel::launch(const Shape& extents, std::span<const Binding> bindings, bool on_side_queue) const {
  if (side_ == 0 && launch_in_patches(device_, expression_, extents, bindings)) return;
  runtime::Arguments arguments;
  const std::int64_t packs = form_.row_packs(extents);
  const bool repeats = !expression_.feedback.empty();
  const bool mirrors = mirrors_ && extents[0] == extents[1];
  std::int64_t groups = 0;
  if (side_ > 0) {
    arguments.add(Uint(form_.rows(extents)));
    arguments.add(Uint(packs));
    const std::int64_t down = divide_up(form_.rows(extents), side_);
    groups = mirrors ? down * (down + 1) / 2 : down * divide_up(packs, side_);
  } else {
    // With nothing to load, a work-item is done too soon to be worth its start.
    const bool loads = std::ranges::any_of(std::span(form_.access).first(expression_.inputs.size()),
                                           [](Access access) { return access >= Access::contiguous; });
    const std::int64_t steps = device_.tuning()[tunables::map_steps] * (loads ? 1 : 4);
    const std::int64_t share = group_ * unroll_ * divide_up(steps, expression_.passes);
    arguments.add(Uint(packs));
    arguments.add(Uint(share));
    if (repeats) arguments.add(Uint(expression_.passes));
    groups = divide_up(packs, share);
  }
  bind_operands(arguments, expression_, form_, extents, bindings);
  const KernelRecipe recipe{.name = form_.staged != 0 ? "elementwise/squares"
                                    : side_ > 0       ? "elementwise/transpose"
                                    : repeats         ? "elementwise/repeat"
                                                      : "elementwise/map",
                            .defines = {{"GROUP", group_},
                                        {"PTX", ptx_level(device_, group_)},
                                        {"UNROLL", unroll_},
                                        {"SIDE", side_},
                                        {"STRAIGHT", straight_},
                                        {"MIRRORS", mirrors ? 1 : 0}},
                            .value_type = expression_.dtype(),
                            .expression = &expression_,
                            .form = &form_};
  device_.launch(kernel_for(device_, recipe),
                 costed({.groups = static_cast<std::uint64_t>(groups),
                         .group_size = static_cast<std::uint64_t>(group_),
                         .on_side_queue = on_side_queue},
                        expression_, extents, bindings),
                 arguments);
}

}  // namespace tilecl::detail
