#include "runtime/launch/range_plan.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/base/error.hpp"
#include "runtime/device/quirks.hpp"
#include "runtime/launch/launch_plan.hpp"

namespace tilecl::runtime {
namespace {

std::string sizes_text(const Triple& sizes, std::size_t axes) {
  return fmt::format("[{}]", fmt::join(sizes.begin(), sizes.begin() + axes, ", "));
}

std::uint64_t largest_divisor(std::uint64_t number, std::uint64_t most) {
  std::uint64_t divisor = std::clamp<std::uint64_t>(number, 1, most);
  while (number % divisor != 0) --divisor;
  return divisor;
}

/// Wide along the first axis, which is the one along memory, but with room for the others.
Triple chosen_local(const Range& range, const KernelNeeds& kernel, const Description& device) {
  if (range.shares_variables && copies_variables(device)) return {1, 1, 1};
  constexpr std::uint64_t usual_items = 256;
  constexpr std::uint64_t usual_width = 64;
  const std::uint64_t items = std::min({usual_items, kernel.most_items, device.limits.group});
  Triple local{largest_divisor(range.global[0], std::min(items, usual_width)), 1, 1};
  for (const std::size_t axis : {1, 2, 0}) {
    const std::uint64_t others = local[0] * local[1] * local[2] / local.at(axis);
    local.at(axis) =
        largest_divisor(range.global.at(axis), std::min(items / others, device.axis_items.at(axis)));
  }
  return local;
}

void check_local(const Range& range, const KernelNeeds& kernel, const Description& device) {
  const auto refuse = [&](const std::string& reason) {
    fail(Blame::request, "the local size {} {}", sizes_text(range.local, range.axes), reason);
  };
  if (kernel.required_local[0] > 0 && range.local != kernel.required_local)
    refuse("is not the kernel's reqd_work_group_size " + sizes_text(kernel.required_local, 3));
  if (std::ranges::max(range.local) > device.limits.group || range.group_items() > device.limits.group)
    refuse(fmt::format("passes the limit group={} of {}", device.limits.group, device.name));
  if (range.group_items() > kernel.most_items && reports_kernel_group(device))
    refuse(fmt::format("passes the limit of {} items for this kernel on {}", kernel.most_items, device.name));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (range.local.at(axis) > device.axis_items.at(axis))
      refuse(fmt::format("passes the limit {} of {}", sizes_text(device.axis_items, 3), device.name));
  }
  check_divides(range, device);
}

}  // namespace

void check_divides(const Range& range, const Description& device) {
  const std::string& standard = device.non_uniform_standard;
  if (range.may_be_uneven && !standard.empty()) return;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (range.global.at(axis) % range.local.at(axis) == 0) continue;
    fail(Blame::request,
         "the local size {0} does not divide the global size {1}; leave it out, or round up as in (n + {2} - "
         "1) // {2} * {2} if the kernel checks its bounds{3}",
         sizes_text(range.local, range.axes), sizes_text(range.global, range.axes), range.local.at(axis),
         !standard.empty()
             ? fmt::format(". The last group may be smaller under the option -cl-std={}", standard)
         : range.may_be_uneven ? fmt::format(". {} has no non-uniform groups", device.name)
                               : "");
  }
}

Range with_local(Range range, const KernelNeeds& kernel, const Description& device) {
  if (range.local[0] == 0)
    range.local = kernel.required_local[0] > 0 ? kernel.required_local : chosen_local(range, kernel, device);
  check_local(range, kernel, device);
  return range;
}

std::string passed_limit(const Range& range, const Limits& limits) {
  const Triple groups = range.groups();
  if (groups[0] * groups[1] * groups[2] > limits.launch_groups)
    return fmt::format("launch_groups={}", limits.launch_groups);
  if (LaunchPlan(groups, range.group_items(), limits).size() > 1) {
    return fmt::format("of {} work-items and {} groups in one enqueue", limits.launch_items,
                       sizes_text(limits.axis_groups, range.axes));
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (range.offset.at(axis) + range.global.at(axis) > limits.launch_items)
      return fmt::format("of {} for an offset and a size together", limits.launch_items);
  }
  return {};
}

}  // namespace tilecl::runtime
