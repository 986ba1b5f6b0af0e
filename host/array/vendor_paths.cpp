#include "host/array/vendor_paths.hpp"

#include "host/array/device_checks.hpp"

namespace tilecl::detail {
namespace {

constexpr std::int64_t warp = 32;

struct CheckedSubGroups : runtime::Attachment {
  explicit CheckedSubGroups(runtime::Device& device)
      : width(has_sound_sub_groups(device, device.tuning().sub_group) ? device.tuning().sub_group : 1) {}

  std::int64_t width;
};

}  // namespace

int ptx_level(const runtime::Device& device, std::int64_t group) {
  return device.limits().vendor_paths && group >= warp ? device.description().compute_capability : 0;
}

std::int64_t sub_group_width(runtime::Device& device, std::int64_t group) {
  if (ptx_level(device, group) > 0) return warp;
  if (!device.limits().vendor_paths || group < device.tuning().sub_group) return 1;
  return device.attachment<CheckedSubGroups>().width;
}

std::vector<Define> group_defines(runtime::Device& device, std::int64_t group) {
  return {{"GROUP", group}, {"PTX", ptx_level(device, group)}, {"SUB_GROUP", sub_group_width(device, group)}};
}

}  // namespace tilecl::detail
