#include "runtime/device/quirks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <iomanip>
#include <random>
#include <sstream>
#include "runtime/base/text.hpp"

namespace tilecl::runtime {
namespace {

/// For example "k.cl:2".
std::string original_place(std::string_view source, int number) {
  std::istringstream lines{std::string(source)};
  std::string name = "generated";
  int original = 1;
  for (std::string line; --number > 0 && std::getline(lines, line);) {
    ++original;
    if (line.starts_with("#line ")) std::istringstream(line.substr(6)) >> original >> std::quoted(name);
  }
  return fmt::format("{}:{}", name, original);
}

}  // namespace

Limits usable_limits(const Description& reported) {
  Limits limits = reported.limits;

  // No query gives the largest grid. AMD refuses 2^32 items, Intel counts them in 32 bits, and NVIDIA
  // reports success for 2^32 groups without running them all; its grid ends at 65,535 in y and z.
  constexpr std::uint64_t largest_int = (std::uint64_t{1} << 31) - 1;
  limits.launch_items = largest_int;
  limits.axis_groups = {largest_int, 65535, 65535};

  // Watchdogs end a launch after 2 s (Windows), 10 s (amdgpu) or 20 s (i915). Staying well below that also
  // lets a cancelled device come to rest within a second.
  limits.launch_ms = 400;

  // The reported size includes what the driver and the display take. Memory that is the host's must also
  // hold the user's own data.
  limits.memory -= limits.memory / (reported.shares_host_memory ? 2 : 16);

  // Mesa's buffers end at 2 GiB, although early releases of rusticl report more. Of the drivers for Intel's
  // GPUs, only Intel's own is known to report the size that it can address.
  const bool is_intel_gpu = reported.vendor == Vendor::intel && reported.type == DeviceType::gpu;
  if (reported.platform == "rusticl" || (is_intel_gpu && !reported.has_own_driver()))
    limits.alloc = std::min(limits.alloc, std::uint64_t{1} << 31);
  limits.alloc = std::min(limits.alloc, limits.memory);

  // Below sm_70, shfl.sync is undefined unless the whole warp has converged, and nothing orders the messages
  // between groups. Under another driver than NVIDIA's, the capability is unknown.
  if (reported.vendor == Vendor::nvidia && reported.type == DeviceType::gpu &&
      reported.compute_capability < 7)
    limits.vendor_paths = false;
  return limits;
}

std::string language_defect(std::string_view version) {
  // Mesa's Clover is such a driver, and fails -cl-std=CL1.2 with an empty log.
  for (const std::string_view old : {"OpenCL C 1.0", "OpenCL C 1.1"}) {
    if (version.starts_with(old)) return fmt::format("its driver has only {}, and tilecl needs 1.2", old);
  }
  return {};
}

bool builds_side_by_side(const Description& device) { return device.platform.starts_with("Intel(R) OpenCL"); }

bool reports_kernel_group(const Description& device) {
  // NVIDIA says 256 for every kernel, and runs groups of up to 1,024 where the registers suffice.
  // ROCm reports what it has compiled for, which large_group_prelude() raises.
  return device.vendor != Vendor::nvidia && !device.is_on_rocm();
}

std::string large_group_prelude(const Description& device) {
  // ROCm compiles a kernel for groups of at most 256, unless an attribute says otherwise.
  if (!device.is_on_rocm()) return {};
  return fmt::format(
      "#define __kernel __kernel __attribute__((amdgpu_flat_work_group_size(1, {})))\n"
      "#define kernel __kernel\n",
      device.limits.group);
}

bool may_abort_on_binary_request(const Description& device) {
  return device.platform == "Portable Computing Language" && device.driver.starts_with("6.") &&
         environment("POCL_WORK_GROUP_METHOD") != "cbs";
}

bool is_incomplete_binary(std::string_view binary) {
  return binary.starts_with("poclbin") && binary.find("program.bc") == std::string_view::npos;
}

bool copies_variables(const Description& device) {
  // PoCL links a library for each, and only from release 4 on keeps the variables outside them.
  return device.platform == "Portable Computing Language" &&
         (device.driver.starts_with("1.") || device.driver.starts_with("3."));
}

std::string with_original_places(const Description& device, const std::string& log, std::string_view source) {
  // NVIDIA and rusticl ignore #line.
  const std::string_view mark = device.platform == "rusticl" ? "input.cl:" : "<kernel>:";
  std::string result;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(mark)) {
      int number = 0;
      const char* end = std::from_chars(&line[mark.size()], &line[line.size()], number).ptr;
      line = original_place(source, number) + end;
    }
    result += line + '\n';
  }
  return result;
}

bool is_failure_to_describe(std::string_view message) {
  // With -cl-kernel-arg-info, NVIDIA writes an empty list that its own assembler refuses.
  return message.find("Parsing error near '}'") != std::string_view::npos;
}

bool may_lose_structs(const Description& device) { return device.platform == "rusticl"; }

bool is_passing_failure(std::string_view log) {
  // PoCL fails like this when processes compile the same source into its cache at once.
  return !boost::icontains(log, "error", std::locale::classic());
}

std::string addressing_options(const Description& device) {
  // Intel's compiler uses 32-bit offsets unless it gets this. The driver adds it on cards that have no other
  // mode, but also reports larger buffers on others: those of several tiles, and wherever a setting says so.
  const bool is_needed = device.vendor == Vendor::intel && device.has_own_driver() &&
                         device.limits.alloc >= std::uint64_t{1} << 32;
  return is_needed ? " -cl-intel-greater-than-4GB-buffer-required" : "";
}

BuildInput build_input(const Description& device, std::string source, std::string options) {
  options = ' ' + options + ' ' + addressing_options(device);
  if (device.platform != "NVIDIA CUDA") return {std::move(source), std::move(options)};
  if (options.find(" -w ") == std::string::npos)
    return {std::move(source), fmt::format("{} -DTILECL_BUILD={}", options, std::random_device{}())};
  while (options.find(" -w ") != std::string::npos) options.erase(options.find(" -w "), 3);
  return {"#pragma clang diagnostic ignored \"-Weverything\"\n#line 1 \"generated\"\n" + source,
          std::move(options)};
}

std::string build_options(const Description& device) {
  // Some drivers print warnings on the process's standard error.
  std::string options = "-cl-std=CL1.2 -w";
  // OpenCL lets float32 division be 2.5 ulp off by default, so that 6 / 3 need not equal 2.
  // Where the driver cannot round it correctly, kernels/lib/division.cl does.
  options += device.rounds_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : " -DINEXACT_DIVISION";
  // NVIDIA's own driver never flushes unasked, and `max` is 2% faster there if it may compare floats.
  if (device.vendor == Vendor::nvidia && device.rounds_division) options += " -DKEEPS_DENORMALS";
  // PoCL's exp, log, sin and cos take a call for each item. Their vector forms round differently, and that of
  // sin even depends on the other lanes.
  if (device.platform == "Portable Computing Language" && device.type == DeviceType::cpu)
    options += " -DSCALAR_LIBRARY";

  // Mesa 26's software device loads a uniform address even in a short branch that no work-item takes. It does
  // skip a branch that holds a loop.
  if (device.name.starts_with("llvmpipe")) options += " -DLOADS_THROUGH_NULL";
  return options;
}

}  // namespace tilecl::runtime
