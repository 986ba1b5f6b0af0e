#include "host/array/vendor_paths.hpp"

#include <algorithm>

#include "host/array/map_kernel.hpp"

namespace tilecl::detail {
namespace {

constexpr std::int64_t warp = 32;

/// No standard says which work-items form a sub-group, so a device has to show it before it is trusted.
class CheckedSubGroups : public runtime::Attachment {
 public:
  explicit CheckedSubGroups(runtime::Device& device) {
    const std::int64_t wanted = device.tuning().sub_group;
    if (std::ranges::count(device.description().sub_group_widths, wanted) == 0) return;
    const std::int64_t group = group_size(device, 4 * warp);
    if (group >= wanted && device.passes(fmt::format("sub-groups of {} in {}", wanted, group),
                                         [&] { return trade_rightly(device, wanted, group); }))
      width_ = wanted;
  }

  std::int64_t width() const { return width_; }

 private:
  static bool trade_rightly(runtime::Device& device, std::int64_t width, std::int64_t group) {
    runtime::Kernel* kernel = nullptr;
    try {
      kernel = &kernel_for(
          device, {"check_sub_group", {{"GROUP", group}, {"PTX", 0}, {"SUB_GROUP", width}}, DType::uint32});
    } catch (const runtime::Error& error) {
      if (error.blame() != runtime::Blame::request) throw;
      return false;
    }
    const runtime::Buffer verdicts = device.allocate(group);
    device.clear(verdicts, group);
    runtime::Arguments arguments;
    arguments.add(verdicts);
    device.launch(*kernel, {1, static_cast<std::uint64_t>(group), 1}, arguments);
    return std::ranges::count(device.read_later(verdicts, group)->bytes(), std::byte{1}) == group;
  }

  std::int64_t width_ = 1;
};

}  // namespace

int ptx_level(const runtime::Device& device, std::int64_t group) {
  return device.limits().vendor_paths && group >= warp ? device.description().compute_capability : 0;
}

std::int64_t sub_group_width(runtime::Device& device, std::int64_t group) {
  if (ptx_level(device, group) > 0) return warp;
  if (!device.limits().vendor_paths || group < device.tuning().sub_group) return 1;
  return device.attachment<CheckedSubGroups>().width();
}

std::vector<Define> group_defines(runtime::Device& device, std::int64_t group) {
  return {{"GROUP", group}, {"PTX", ptx_level(device, group)}, {"SUB_GROUP", sub_group_width(device, group)}};
}

}  // namespace tilecl::detail
