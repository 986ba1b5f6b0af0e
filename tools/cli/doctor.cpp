#include "doctor.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <set>
#include <tilecl/tilecl.hpp>

namespace cli {
namespace {

std::string system_section() {
  utsname system{};
  uname(&system);
  std::string text = fmt::format("# tilecl {} on {} {} {}\n\n", tilecl::version(), system.sysname,
                                 system.release, system.machine);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    for (const char* start : {"TILECL_", "OCL_ICD_", "POCL_", "RUSTICL_", "CUDA_VISIBLE_", "ROCR_VISIBLE_"}) {
      if (setting.starts_with(start)) text += fmt::format("- `{}`\n", setting);
    }
  }
  return text;
}

std::string device_table(const std::vector<tilecl::DeviceInfo>& devices) {
  std::string text =
      "| Index | Device | Type | Platform | Driver | Units | MiB | Group | Local KiB | fp64 "
      "|\n|---|---|---|---|---|---|---|---|---|---|\n";
  for (const tilecl::DeviceInfo& device : devices) {
    text += fmt::format("| {} | {} | {} | {} | {} | {} | {} | {} | {} | {} |\n", device.index, device.name,
                        device.type, device.platform, device.driver, device.compute_units,
                        device.memory_bytes >> 20, device.max_group, device.local_bytes >> 10,
                        device.fp64 ? "yes" : "no");
  }
  return text;
}

bool write_verdicts(const tilecl::Context& context, std::ostream& report) {
  const tilecl::DeviceInfo device = context.devices().front();
  // If the driver crashes, the report still says how far it came.
  report << fmt::format("\n## Answers on device {}, {}\n\n", device.index, device.name) << std::flush;
  bool are_right = true;
  check_families(context, [&](const tilecl::FamilyVerdict& verdict) {
    const auto& [family, fault] = verdict;
    report << (fault.empty() ? fmt::format("- {}: ok\n", family)
                             : fmt::format("- {}: **FAILED**\n```\n{}\n```\n", family, fault))
           << std::flush;
    are_right = are_right && fault.empty();
  });
  return are_right;
}

}  // namespace

bool write_report(tilecl::ContextOptions options, std::ostream& report) {
  std::set<std::string> noticed;
  options.on_notice = [&](std::string_view text) {
    if (noticed.emplace(text).second) report << "\n**Note:** " << text << '\n';
  };
  report << system_section() << "\n## Devices\n" << std::flush;
  try {
    const std::string table = device_table(tilecl::devices(options));
    report << '\n' << table;
    bool are_right = true;
    for (const tilecl::DeviceInfo& device : tilecl::Context({options.device, options.limits}).devices()) {
      options.device = std::to_string(device.index);
      are_right = write_verdicts(tilecl::Context(options), report) && are_right;
    }
    return are_right;
  } catch (const tilecl::Error& error) {
    if (error.kind() != tilecl::ErrorKind::machine) throw;
    report << "\n**FAILED:** " << error.what() << '\n';
    return false;
  }
}

}  // namespace cli
