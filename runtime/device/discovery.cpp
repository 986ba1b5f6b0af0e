#include "runtime/device/discovery.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <mutex>
#include <sstream>

#include "runtime/base/error.hpp"
#include "runtime/base/machine.hpp"
#include "runtime/base/opencl.hpp"
#include "runtime/device/choice.hpp"
#include "runtime/device/diagnosis.hpp"
#include "runtime/device/quirks.hpp"

namespace tilecl::runtime {
namespace {

Vendor vendor_of(const std::string& name) {
  const auto mentions = [&](const char* word) { return name.find(word) != std::string::npos; };
  if (mentions("NVIDIA")) return Vendor::nvidia;
  if (mentions("AMD") || mentions("Advanced Micro")) return Vendor::amd;
  return mentions("Intel") ? Vendor::intel : Vendor::other;
}

DeviceType type_of(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::cpu : DeviceType::other;
}

bool offers(const cl::Device& device, std::string_view extension) {
  std::istringstream words(device.getInfo<CL_DEVICE_EXTENSIONS>());
  return std::count(std::istream_iterator<std::string>(words), {}, extension) > 0;
}

std::vector<std::int64_t> sub_group_widths(const Description& found, const cl::Device& device) {
  if (found.is_on_rocm()) return {32};
  if (!offers(device, "cl_intel_subgroups") || !offers(device, "cl_intel_required_subgroup_size")) return {};
  std::vector<std::size_t> widths;
  device.getInfo(CL_DEVICE_SUB_GROUP_SIZES_INTEL, &widths);
  return {widths.begin(), widths.end()};
}

/// Nothing if the driver does not know that property of an extension.
template <class T>
std::optional<T> extension_info(const cl::Device& device, cl_device_info name) {
  T value{};
  if (clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) != CL_SUCCESS) return std::nullopt;
  return value;
}

std::optional<BusAddress> bus_address(const Description& found, const cl::Device& device) {
  if (offers(device, "cl_khr_pci_bus_info")) {
    if (const auto place = extension_info<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR))
      return BusAddress{place->pci_domain, place->pci_bus, place->pci_device, place->pci_function};
  }
  if (!found.is_on_rocm()) return std::nullopt;
  const auto place = extension_info<cl_device_topology_amd>(device, CL_DEVICE_TOPOLOGY_AMD);
  if (!place || place->raw.type != CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD) return std::nullopt;
  return BusAddress{std::nullopt, static_cast<cl_uchar>(place->pcie.bus),
                    static_cast<cl_uchar>(place->pcie.device), static_cast<cl_uchar>(place->pcie.function)};
}

std::uint64_t largest_group(const Description& found, const cl::Device& device) {
  const std::size_t reported = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  // ROCm reports the size that it prefers.
  if (!found.is_on_rocm()) return reported;
  return extension_info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD).value_or(reported);
}

std::array<Triple, 6> image_extents(const cl::Device& device) {
  if (device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_FALSE) return {};
  const auto most = [&](cl_device_info name) {
    return extension_info<std::size_t>(device, name).value_or(0);
  };
  const std::uint64_t width = most(CL_DEVICE_IMAGE2D_MAX_WIDTH);
  const std::uint64_t height = most(CL_DEVICE_IMAGE2D_MAX_HEIGHT);
  const std::uint64_t layers = most(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
  return {Triple{width, 1, 1},
          {most(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), 1, 1},
          {width, layers, 1},
          {width, height, 1},
          {width, height, layers},
          {most(CL_DEVICE_IMAGE3D_MAX_WIDTH), most(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
           most(CL_DEVICE_IMAGE3D_MAX_DEPTH)}};
}

std::string non_uniform_standard(const cl::Device& device) {
  // The headers for OpenCL 1.2 lack this name.
  constexpr cl_device_info non_uniform_work_group_support = 0x1065;
  if (device.getInfo<CL_DEVICE_OPENCL_C_VERSION>().starts_with("OpenCL C 2.")) return "CL2.0";
  return extension_info<cl_bool>(device, non_uniform_work_group_support) == CL_TRUE ? "CL3.0" : "";
}

Description describe(const cl::Platform& platform, const cl::Device& device) {
  Description found;
  found.name = device.getInfo<CL_DEVICE_NAME>();
  found.vendor_name = device.getInfo<CL_DEVICE_VENDOR>();
  found.platform = platform.getInfo<CL_PLATFORM_NAME>();
  found.driver =
      fmt::format("{} ({})", device.getInfo<CL_DRIVER_VERSION>(), platform.getInfo<CL_PLATFORM_VERSION>());
  found.type = type_of(device.getInfo<CL_DEVICE_TYPE>());
  found.vendor = vendor_of(found.vendor_name);
  found.compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  found.megahertz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>();
  found.shares_host_memory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE;
  found.rounds_division =
      (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  found.has_long_atomics = offers(device, "cl_khr_int64_base_atomics");
  std::copy_n(device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().begin(), 3, found.axis_items.begin());
  if (found.platform == "NVIDIA CUDA")
    found.compute_capability = static_cast<int>(device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>());
  found.sub_group_widths = sub_group_widths(found, device);
  found.has_intel_matrix_units = offers(device, "cl_intel_subgroup_matrix_multiply_accumulate");
  found.image_extents = image_extents(device);
  found.non_uniform_standard = non_uniform_standard(device);
  found.constant_bytes = device.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>();
  found.limits.alloc = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  found.limits.memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  found.limits.group = std::min(largest_group(found, device), found.axis_items[0]);
  found.limits.local = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  found.limits.fp64 = offers(device, "cl_khr_fp64");
  // Drivers know nothing of a container's limit, and arrays on the host need their share too.
  if (found.shares_host_memory) found.limits.memory = std::min(found.limits.memory, machine_memory() / 3 * 2);
  found.limits = usable_limits(found);
  found.handle = device();
  found.address = bus_address(found, device);
  found.defect = language_defect(device.getInfo<CL_DEVICE_OPENCL_C_VERSION>());
  return found;
}

void add_device(Discovery& found, const cl::Platform& platform, std::size_t number,
                const cl::Device& device) {
  Description description = describe(platform, device);
  description.platform_number = number;
  if (device.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE ||
      device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE) {
    found.problems.push_back(
        fmt::format("{} is left out: it is unavailable or has no compiler", description.name));
    return;
  }
  description.index = found.devices.size();
  found.devices.push_back(std::move(description));
}

/// Runs one step of the search, so that its failure hides nothing else.
template <class Step>
void attempt(Discovery& found, const std::string& what, Step step) {
  try {
    step();
  } catch (const cl::Error& error) {
    if (error.err() == CL_DEVICE_NOT_FOUND) return;
    found.problems.push_back(fmt::format("{}: {}", what, runtime::describe(error)));
  }
}

}  // namespace

Discovery discover() {
  // Drivers start up inside these calls, and PoCL shows no device to a second thread meanwhile.
  static std::mutex starting;
  const std::scoped_lock lock(starting);

  Discovery found;
  std::vector<cl::Platform> platforms;
  attempt(found, "no driver answers", [&] { cl::Platform::get(&platforms); });
  for (std::size_t number = 0; number < platforms.size(); ++number) {
    const cl::Platform& platform = platforms[number];
    std::vector<cl::Device> devices;
    attempt(found, fmt::format("OpenCL platform {} is left out", number),
            [&] { platform.getDevices(CL_DEVICE_TYPE_ALL, &devices); });
    for (const cl::Device& device : devices) {
      attempt(found, fmt::format("a device of OpenCL platform {} is left out", number),
              [&] { add_device(found, platform, number, device); });
    }
  }
  if (std::ranges::none_of(found.devices, &std::string::empty, &Description::defect)) {
    for (const Description& device : found.devices) found.problems.push_back(left_out_text(device));
    for (const Diagnosis& diagnosis : diagnose(found.devices)) found.problems.push_back(diagnosis.text);
    fail(Blame::machine,
         "no OpenCL device was found{}{}. Install your GPU's OpenCL driver, or pocl-opencl-icd to run on "
         "the CPU",
         found.problems.empty() ? "" : "; ", fmt::join(found.problems, "; "));
  }
  return found;
}

Description describe_queue(void* queue, bool has_to_profile) {
  const cl::CommandQueue adopted(static_cast<cl_command_queue>(queue), true);
  const cl_command_queue_properties properties = adopted.getInfo<CL_QUEUE_PROPERTIES>();
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    fail(Blame::request, "the queue runs out of order; give tilecl an in-order one");
  if (has_to_profile && (properties & CL_QUEUE_PROFILING_ENABLE) == 0)
    fail(Blame::request, "a trace needs a queue with CL_QUEUE_PROFILING_ENABLE");
  const cl::Device device = adopted.getInfo<CL_QUEUE_DEVICE>();
  Description found = describe(cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()), device);
  if (!found.defect.empty())
    fail(Blame::machine, "the queue's device {} is unusable: {}", found.name, found.defect);
  found.adopted_queue = queue;
  return found;
}

}  // namespace tilecl::runtime
