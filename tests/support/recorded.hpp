#pragma once

#include <vector>

#include "runtime/device/description.hpp"
#include "runtime/device/quirks.hpp"

namespace support {

/// Devices of three vendors and a CPU, with limits of the kind that their drivers report.
inline std::vector<tilecl::runtime::Description> recorded_devices() {
  using namespace tilecl::runtime;
  constexpr std::uint64_t gib = std::uint64_t{1} << 30;
  std::vector<Description> devices{
      {0,
       "pthread-EPYC",
       "AuthenticAMD",
       "Portable Computing Language",
       "3.1",
       DeviceType::cpu,
       Vendor::amd,
       64,
       2600,
       true,
       true,
       {.alloc = 8 * gib, .memory = 22 * gib, .group = 4096, .local = 1 << 20}},
      {1,
       "Intel(R) UHD Graphics 770",
       "Intel(R) Corporation",
       "Intel(R) OpenCL Graphics",
       "23",
       DeviceType::gpu,
       Vendor::intel,
       32,
       1500,
       true,
       true,
       {.alloc = 4 * gib - 8192, .memory = 25 * gib, .group = 512, .local = 65536, .fp64 = false}},
      {2,
       "gfx1030",
       "Advanced Micro Devices, Inc.",
       "AMD Accelerated Parallel Processing",
       "3581",
       DeviceType::gpu,
       Vendor::amd,
       40,
       2500,
       false,
       true,
       {.alloc = 13 * gib, .memory = 16 * gib, .group = 1024, .local = 65536}},
      {3,
       "NVIDIA H100 80GB HBM3",
       "NVIDIA Corporation",
       "NVIDIA CUDA",
       "580",
       DeviceType::gpu,
       Vendor::nvidia,
       132,
       1980,
       false,
       true,
       {.alloc = 19 * gib, .memory = 79 * gib, .group = 1024, .local = 49152},
       9}};
  for (Description& device : devices) {
    device.platform_number = device.index;
    device.limits = usable_limits(device);
  }
  return devices;
}

}  // namespace support
