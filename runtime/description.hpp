#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/limits.hpp"

namespace tilecl::runtime {

enum class DeviceType { gpu, cpu, other };
enum class Vendor { amd, intel, nvidia, other };

/// What is known of a device before it is opened.
struct Description {
  std::size_t index = 0;  ///< Its place among the devices of all platforms.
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

  /// Summed over its arithmetic lanes. Each vendor means something else by a compute unit.
  double cycles_per_second() const {
    const int lanes = type != DeviceType::gpu    ? 1
                      : vendor == Vendor::nvidia ? 128
                      : vendor == Vendor::amd    ? 64
                                                 : 8;
    return 1e6 * static_cast<double>(compute_units * lanes * (megahertz > 0 ? megahertz : 1000));
  }
};

}  // namespace tilecl::runtime
