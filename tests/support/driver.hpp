#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace support {

/// A device that answers queries, and on which no context can be made.
struct RecordedDevice {
  std::map<std::uint32_t, std::string> answers;  ///< The bytes for each query. A real device gives the rest.
};

struct RecordedPlatform {
  std::string name;
  std::vector<RecordedDevice> devices;
};

/// Makes the real driver misbehave while it lives. The test program's own OpenCL entry points consult it.
struct Driver {
  Driver();
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  bool has_broken_platform = false;  ///< One more platform comes first, and fails every query.
  bool has_own_memory = false;       ///< Devices look like discrete cards, so transfers are staged.
  /// Devices flush denormals, and offer no correctly rounded division or square root.
  bool has_lax_floats = false;

  std::vector<RecordedPlatform> platforms;  ///< They follow the real ones.
  bool hides_real_platforms = false;

  std::atomic<std::int64_t> commands = 0;         ///< Launches and transfers so far.
  std::atomic<std::int64_t> failing_command = 0;  ///< This one, counted from 1, fails.

  std::atomic<int> failing_builds = 0;  ///< So many builds fail, with an empty log.

  /// Each build waits, for up to 20 s, until so many have been in progress at once.
  int awaited_builds = 0;
  std::atomic<int> builds_in_progress = 0;
  std::atomic<bool> has_met_awaited_builds = false;

  bool loses_bitcode = false;        ///< PoCL's binaries name no bitcode file.
  int binaries_without_bitcode = 0;  ///< So many have lost it. Other drivers' binaries have none to lose.

  /// As ROCm does, it limits a kernel's groups to 256 items unless its source has AMD's attribute for more.
  bool compiles_for_small_groups = false;

  std::string watched_kernel;
  std::atomic<std::int64_t> watched_launches = 0;
  bool drops_watched = false;  ///< Its launches succeed, and do nothing.

  /// How many have run a kernel.
  std::size_t devices_used() const { return queues.size(); }
  std::set<const void*> queues;

  /// Shared, since a driver may release a buffer at any later time.
  struct Memory {
    std::atomic<std::int64_t> free_bytes = INT64_MAX;  ///< What other processes leave.
    std::atomic<std::int64_t> live_buffers = 0;
    std::atomic<int> late_refusals = 0;  ///< So many allocations fail although they have room.
  };
  std::shared_ptr<Memory> memory = std::make_shared<Memory>();
};

}  // namespace support
