#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string_view>

namespace tilecl::runtime {

inline constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

using Triple = std::array<std::uint64_t, 3>;

/// What tilecl may use of one device: the driver's figures, lowered by quirks and then by the user.
struct Limits {
  std::uint64_t alloc = unlimited;                      ///< Bytes in one buffer.
  std::uint64_t memory = unlimited;                     ///< Bytes in all buffers.
  std::uint64_t host_memory = unlimited;                ///< Bytes of arrays kept in host memory.
  std::uint64_t group = unlimited;                      ///< Work-items in a group.
  std::uint64_t local = unlimited;                      ///< Bytes of local memory for a group.
  std::uint64_t launch_groups = unlimited;              ///< Groups in one enqueue.
  std::uint64_t launch_ms = unlimited;                  ///< Milliseconds that one enqueue should take.
  std::uint64_t launch_items = unlimited;               ///< Work-items in one enqueue.
  Triple axis_groups{unlimited, unlimited, unlimited};  ///< Groups along each axis of one enqueue.
  bool fp64 = true;
  bool vendor_paths = true;
  bool clblast = true;
  bool clfft = true;
  bool vkfft = true;
};

/// Applies a setting such as "memory=2GiB,fp64=off". It never raises a limit.
Limits lowered(Limits limits, std::string_view setting);

}  // namespace tilecl::runtime
