#pragma once

#include <tilecl/export.h>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tilecl/cluster.hpp>
#include <vector>

namespace tilecl {
namespace detail {
class Engine;
struct Handles;
}  // namespace detail

/// The library's release, such as "0.1.0".
TILECL_API std::string_view version();

/// A device, with the limits under which tilecl uses it.
struct DeviceInfo {
  std::size_t index = 0;
  std::string name{};
  std::string vendor{};
  std::string platform{};
  std::string driver{};
  std::string type{};  ///< "gpu", "cpu" or "other".
  std::uint64_t compute_units = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t alloc_bytes = 0;  ///< The largest single buffer.
  std::uint64_t local_bytes = 0;
  std::uint64_t max_group = 0;
  bool fp64 = false;
};

/// How far one long pass over the data has come.
struct Progress {
  std::string task{};  ///< The job's step, if there is one.
  double fraction = 0;
  double seconds = 0;  ///< Since the pass began.
  bool ended = false;  ///< The pass is over, whether it succeeded or not, and no other is running long.
};

struct ContextOptions {
  /// An index, "gpu", "cpu", a part of a name, a comma-separated list, or "all".
  /// If empty, $TILECL_DEVICE; failing that, the strongest GPU, else the CPU.
  std::string device{};
  /// Lowers what tilecl may use, as in "memory=2GiB,fp64=off". $TILECL_LIMITS applies too.
  std::string limits{};
  /// Changes the kernels' shapes, after $TILECL_TUNING; see docs/devices.md.
  std::string tuning{};
  /// Gets the notices, with no lock held: one about a result each time, and any other once. What it throws is
  /// ignored.
  std::function<void(std::string_view)> on_notice{};
  /// Gets ten reports a second during a long pass, on a thread of tilecl's and with no lock held.
  /// What it throws is ignored. It must not own the context.
  std::function<void(const Progress&)> on_progress{};
  /// Records every command for Context::write_trace(), which slows small ones down.
  bool trace = false;
  /// The ranks that share the work. All of them have to make the context.
  std::optional<Cluster> cluster{};
  /// Asked often while a call works, on any thread and under the context's lock, so it must be quick and not
  /// call tilecl. True stops that call as Context::cancel() would, and no other.
  std::function<bool()> should_stop{};
  /// Checks each launch of your own kernels, and makes a write within 64 KiB of one of its arrays an
  /// error.
  bool guard = false;
};

/// Totals over a context's devices since it was made.
struct Statistics {
  std::uint64_t launches = 0;
  std::uint64_t builds = 0;  ///< Programs compiled from source rather than found in the cache.
  std::uint64_t uploaded_bytes = 0;
  std::uint64_t downloaded_bytes = 0;
  std::uint64_t peak_device_bytes = 0;
  std::uint64_t kernel_bytes = 0;   ///< That kernels had to read or write.
  std::uint64_t spilled_bytes = 0;  ///< That host memory had no room for.
  std::uint64_t sent_bytes = 0;     ///< To the other ranks of a cluster.
  double waited_seconds = 0;        ///< For those ranks.
  double build_seconds = 0;         ///< For compiling programs and loading them from the cache.
};

/// The time on the device of all the enqueues of one kernel. Built-in kernels of one name count together.
struct KernelTimes {
  std::string name{};
  std::uint64_t launches = 0;
  double least_seconds = 0;
  double median_seconds = 0;
  double total_seconds = 0;
};

/// The usable devices of all platforms, under the options' limits. Notices say why a GPU is missing.
TILECL_API std::vector<DeviceInfo> devices(const ContextOptions& options = {});

/// The chosen devices with their memory and kernels. Copies refer to the same context, arrays keep theirs
/// alive, and any thread may use it.
class TILECL_API Context {
 public:
  Context() : Context(ContextOptions{}) {}
  explicit Context(const ContextOptions& options);

  /// The devices in use, the strongest first.
  std::vector<DeviceInfo> devices() const;
  /// This rank's.
  Statistics statistics() const;
  /// Every rank's, in their order. All of them have to ask.
  std::vector<Statistics> statistics_of_ranks() const;
  /// Starts the reductions and sorts that this thread holds, and waits for all the work that has been
  /// started.
  void finish() const;

  /// Makes the calls that are computing, and all later ones, throw ErrorKind::cancelled within a second.
  /// Existing arrays stay valid, except one that assign() or a kernel was halfway through. It takes no lock,
  /// so a signal handler may call it.
  void cancel() const noexcept;
  /// Undoes cancel().
  void resume() const noexcept;

  /// Saves what has been recorded in Chrome's trace format, which Perfetto opens.
  void write_trace(const std::filesystem::path& path) const;
  /// Finishes the work, and sums up what has been recorded, the longest total first. It needs the option
  /// `trace`.
  std::vector<KernelTimes> kernel_times() const;
  /// Text for people that names the last launches of your own kernels, or is empty if they are known to have
  /// ended. It takes no lock, so the handler of a fatal signal may call it.
  const char* last_launches() const noexcept;

 private:
  friend struct detail::Handles;
  Context(std::shared_ptr<detail::Engine> engine, std::nullptr_t /*tag*/) : engine_(std::move(engine)) {}

  std::shared_ptr<detail::Engine> engine_;
};

}  // namespace tilecl
