#include "host/codegen/device_checks.hpp"

#include <algorithm>

#include "host/codegen/generator.hpp"
#include "host/codegen/group_size.hpp"
#include "runtime/device/quirks.hpp"
#include "runtime/program/trial_build.hpp"

namespace tilecl::detail {
namespace {

/// Each work-item of one group has to write a byte of 1.
bool gives_ones(runtime::Device& device, std::string_view name, std::int64_t width,
                std::vector<Define> defines = {}) {
  const std::int64_t group = group_size(device, 128);
  defines.insert(defines.end(), {{"GROUP", group}, {"PTX", 0}, {"SUB_GROUP", width}});
  const KernelRecipe recipe{name, std::move(defines), DType::uint32};
  return group >= width && device.passes(generate_source(recipe), [&] {
    runtime::Kernel* kernel = nullptr;
    try {
      kernel = &kernel_for(device, recipe);
    } catch (const runtime::Error& error) {
      if (error.blame() != runtime::Blame::request) throw;
      throw runtime::LibraryError(error.what());
    }
    const runtime::Buffer verdicts = device.allocate(128);
    device.clear(verdicts, 128);
    device.launch(*kernel, {1, static_cast<std::uint64_t>(group), 1}, {verdicts});
    return std::ranges::count(device.read_later(verdicts, group)->bytes(), std::byte{1}) == group;
  });
}

struct CheckedLocalMemory : runtime::Attachment {
  explicit CheckedLocalMemory(runtime::Device& device) : bytes(device.limits().local) {
    constexpr std::uint64_t reported = 48 << 10;
    constexpr std::int64_t declared = 224 << 10;
    if (device.description().compute_capability >= 9 && device.limits().vendor_paths && bytes == reported &&
        gives_ones(device, "checks/check_local_memory", 1, {{"WORDS", declared / 4}}))
      bytes = declared;
  }

  std::uint64_t bytes;
};

}  // namespace

std::uint64_t checked_local_bytes(runtime::Device& device) {
  return device.attachment<CheckedLocalMemory>().bytes;
}

bool has_sound_sub_groups(runtime::Device& device, std::int64_t width) {
  return width > 1 && std::ranges::count(device.description().sub_group_widths, width) > 0 &&
         gives_ones(device, "checks/check_sub_group", width);
}

void check_compiler(runtime::Device& device) {
  const runtime::Description& description = device.description();
  if (!runtime::may_lose_structs(description) || gives_ones(device, "checks/check_structs", 1)) return;
  runtime::fail(runtime::Blame::machine,
                "the driver of {}, {} {}, miscompiles a test kernel and would give wrong answers; choose "
                "another device, or install another driver",
                description.name, description.platform, description.driver);
}

std::string driver_defect(const runtime::Description& description) {
  std::string defect = runtime::build_defect(description);
  if (!defect.empty() || !runtime::may_lose_structs(description)) return defect;
  runtime::Monitor monitor;
  std::vector<std::string> ignored;
  runtime::Device device(description, runtime::Tuning(description, "", ignored), monitor);
  return gives_ones(device, "checks/check_structs", 1)
             ? ""
             : "its driver miscompiles a test kernel, and would give wrong answers";
}

}  // namespace tilecl::detail
