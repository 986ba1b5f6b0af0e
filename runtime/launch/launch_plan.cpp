#include "runtime/launch/launch_plan.hpp"

#include <algorithm>

#include "runtime/base/arithmetic.hpp"
#include "runtime/base/error.hpp"

namespace tilecl::runtime {

LaunchPlan::LaunchPlan(const Triple& groups, std::uint64_t items_per_group, const Limits& limits)
    : groups_(groups) {
  if (items_per_group == 0 || items_per_group > limits.group) {
    fail(Blame::request, "a work-group of {} items is outside the device's limit group={}", items_per_group,
         limits.group);
  }
  std::uint64_t room = std::min(limits.launch_groups, limits.launch_items / items_per_group);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    step_[axis] = std::max<std::uint64_t>(1, std::min({groups[axis], limits.axis_groups[axis], room}));
    cuts_[axis] = divide_up(groups[axis], step_[axis]);
    room /= step_[axis];
  }
}

GroupBox LaunchPlan::operator[](std::uint64_t number) const {
  GroupBox box{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    box.first[axis] = number % cuts_[axis] * step_[axis];
    box.count[axis] = std::min(step_[axis], groups_[axis] - box.first[axis]);
    number /= cuts_[axis];
  }
  return box;
}

}  // namespace tilecl::runtime
