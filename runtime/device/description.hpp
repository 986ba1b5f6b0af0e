#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/device/limits.hpp"

namespace tilecl::runtime {

enum class DeviceType { gpu, cpu, other };
enum class Vendor { amd, intel, nvidia, other };

/// Where a card sits on the PCI bus.
struct BusAddress {
  std::optional<std::uint32_t> domain;  ///< ROCm does not tell it.
  std::uint32_t bus = 0;
  std::uint32_t device = 0;
  std::uint32_t function = 0;
};

/// What is known of a device before it is opened.
struct Description {
  std::size_t index = 0;  ///< Its place among the devices of all platforms, those with a defect too.
  std::string name;
  std::string vendor_name;
  std::string platform;
  std::string driver;  ///< Changes whenever the compiler may have.
  DeviceType type = DeviceType::other;
  Vendor vendor = Vendor::other;
  std::uint64_t compute_units = 1;
  std::uint64_t megahertz = 0;
  bool shares_host_memory = false;
  bool rounds_division = false;  ///< Offers correctly rounded float32 division and square roots.
  Limits limits;
  int compute_capability = 0;                          ///< The major one, on NVIDIA's own driver.
  Triple axis_items{unlimited, unlimited, unlimited};  ///< Along each axis of a work-group.
  std::uint64_t constant_bytes = unlimited;            ///< In one `constant` argument.
  void* handle = nullptr;                              ///< The cl_device_id.
  void* adopted_queue =
      nullptr;  ///< The program's own cl_command_queue, if the device is to compute on that.
  std::vector<std::int64_t> sub_group_widths{};  ///< For which kernels/lib/vendor.cl has a path, PTX aside.
  bool has_long_atomics = false;
  std::size_t platform_number = 0;  ///< Two platforms may have one name.
  std::optional<BusAddress> address{};
  std::string defect{};  ///< Why tilecl cannot use it, if it cannot.
  bool has_intel_matrix_units = false;
  /// The largest extents of each ImageForm::Kind. They are 0 if it has no images.
  std::array<Triple, 6> image_extents{};
  /// The -cl-std under which the last group of a range may be smaller, if there is one.
  std::string non_uniform_standard{};
  bool is_guarded = false;  ///< Its buffers lie between margins, in which a stray write shows.

  bool is_on_rocm() const {
    return type == DeviceType::gpu && platform == "AMD Accelerated Parallel Processing";
  }
  /// Whether it is a GPU under its own maker's driver.
  bool has_own_driver() const {
    return is_on_rocm() || platform == "NVIDIA CUDA" ||
           (type == DeviceType::gpu && platform.starts_with("Intel(R) OpenCL"));
  }

  /// Summed over its arithmetic lanes. Each vendor means something else by a compute unit.
  double cycles_per_second() const {
    // From gfx10 on, ROCm counts pairs of them.
    const bool counts_pairs = is_on_rocm() && name.starts_with("gfx1");
    const int lanes = type != DeviceType::gpu                    ? 1
                      : vendor == Vendor::nvidia || counts_pairs ? 128
                      : vendor == Vendor::amd                    ? 64
                                                                 : 8;
    return 1e6 * static_cast<double>(compute_units * lanes * (megahertz > 0 ? megahertz : 1000));
  }
};

}  // namespace tilecl::runtime
