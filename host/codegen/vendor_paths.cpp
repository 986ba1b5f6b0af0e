#include "host/codegen/vendor_paths.hpp"

#include "host/codegen/device_checks.hpp"
#include "host/codegen/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

constexpr std::int64_t warp = 32;

struct CheckedSubGroups : runtime::Attachment {
  explicit CheckedSubGroups(runtime::Device& device)
      : width(has_sound_sub_groups(device, device.tuning()[tunables::sub_group])
                  ? device.tuning()[tunables::sub_group]
                  : 1) {}

  std::int64_t width;
};

}  // namespace

int ptx_level(const runtime::Device& device, std::int64_t group) {
  return device.limits().vendor_paths && group >= warp ? device.description().compute_capability : 0;
}

std::int64_t sub_group_width(runtime::Device& device, std::int64_t group) {
  if (ptx_level(device, group) > 0) return warp;
  if (!device.limits().vendor_paths || group < device.tuning()[tunables::sub_group]) return 1;
  return device.attachment<CheckedSubGroups>().width;
}

std::vector<Define> group_defines(runtime::Device& device, std::int64_t group) {
  return {{"GROUP", group}, {"PTX", ptx_level(device, group)}, {"SUB_GROUP", sub_group_width(device, group)}};
}

bool groups_can_look_back(const runtime::Device& device) {
  return device.tuning()[tunables::look_back] != 0 && device.limits().vendor_paths &&
         device.description().has_long_atomics;
}

bool can_sync_grid(const runtime::Device& device, std::int64_t group, std::int64_t count) {
  // The launcher never cuts so few groups, and they fit the device together.
  const auto most = std::min(device.description().compute_units, device.limits().launch_groups);
  return ptx_level(device, group) > 0 && std::cmp_less_equal(count, most);
}

}  // namespace tilecl::detail
