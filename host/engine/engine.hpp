#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <tilecl/context.hpp>
#include <tilecl/dtype.hpp>
#include <utility>
#include <vector>

#include "host/core/refuse.hpp"
#include "host/core/user_functions.hpp"
#include "host/engine/memory_plan.hpp"
#include "host/engine/notices.hpp"
#include "host/engine/progress.hpp"
#include "runtime/device.hpp"
#include "runtime/memory/host_memory.hpp"

namespace tilecl::detail {

class Ranks;

/// Thrown where a dry run needs the items of an array.
struct ValueUnknown {};

/// What a Context refers to: the devices, and the lock under which they and all chunks are used.
class Engine {
 public:
  /// It is dry until it adopts devices; open_engine() does both.
  explicit Engine(const ContextOptions& options);
  /// A dry engine has no device. It follows shapes and types, and computes nothing.
  struct Dry {
    bool has_fp64;
    std::function<std::shared_ptr<Engine>()> open_compiler;  ///< Gives compiler() its engine.
  };
  explicit Engine(Dry dry);
  ~Engine();

  /// Takes devices that report to monitor(), the strongest first, and plans their memory.
  void adopt(std::vector<std::unique_ptr<runtime::Device>> devices);
  /// Agrees on one plan with the other ranks, once all have adopted their devices.
  void join(const std::shared_ptr<Messenger>& messenger);

  /// Runs `work` under the lock, which may be taken again inside. Only a public Error comes out.
  template <class Work>
  decltype(auto) locked(Work&& work) {
    const Scope scope(*this);
    return guarded(work);
  }

  /// Runs the caller's own code from within a pass, without the lock. Only this thread's calls in it are a
  /// part of the pass: they alone keep the pinned device and `on_kernel_write`.
  void unlocked(const std::function<void()>& work);

  /// While it lives, all tiles run on one device.
  class Pin {
   public:
    Pin(Engine& engine, std::size_t device)
        : engine_(engine), outer_(std::exchange(engine.pinned_device_, device)) {}
    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;
    ~Pin() { engine_.pinned_device_ = outer_; }

   private:
    Engine& engine_;
    std::optional<std::size_t> outer_;
  };
  std::optional<std::size_t> pinned_device() const { return pinned_device_; }
  /// For work that stays on one device: the pinned one, or else the strongest.
  std::size_t single_device() const { return pinned_device_.value_or(0); }

  /// While blocks run, it is told of each array that a user's kernel has written.
  std::function<void(const Array&)> on_kernel_write;

  /// Null without a cluster of several.
  Ranks* ranks() const { return ranks_.get(); }
  /// Whether a pass that starts now is shared with other ranks.
  bool is_shared() const;
  /// Call it before changing what all ranks have to see alike. It makes shared blocks start again, in step.
  void before_common_change() const;

  bool is_dry() const { return devices_.empty(); }
  /// For a dry engine: one with a device, to compile the user's code. Throws ValueUnknown if there is none.
  const std::shared_ptr<Engine>& compiler();
  /// For a draw of random numbers that names no stream.
  std::uint64_t next_stream() {
    before_common_change();
    return streams_++;
  }
  UserFunctions& user_functions() { return user_functions_; }
  const std::vector<std::unique_ptr<runtime::Device>>& devices() const { return devices_; }
  runtime::HostMemory& host_memory() { return *host_memory_; }
  /// Needs no lock.
  runtime::Monitor& monitor() const { return monitor_; }
  ProgressReporter& progress() { return progress_; }

  /// A power of two, small enough that any device holds the chunks of two tiles.
  std::int64_t chunk_bytes() const { return plan_.tile_budget.buffer_bytes; }
  std::int64_t chunk_items(DType dtype) const;

  std::int64_t resident_bytes() const { return plan_.resident_bytes; }
  std::int64_t memory_bytes() const { return plan_.memory_bytes; }
  const TileBudget& tile_budget() const { return plan_.tile_budget; }
  /// Refuses so many items if the devices, host memory and the spill file together cannot hold them.
  void check_capacity(std::int64_t items, DType dtype);

  bool has_fp64() const { return lacks_fp64_.empty(); }
  /// For a type that nobody asked for: single precision, with a notice, where there is no fp64.
  DType by_default(DType dtype);
  /// For a type that was asked for: an error where there is no fp64.
  DType required(DType dtype, std::string_view subject) const;

  /// Reaches the callback once, when the lock is next released.
  void notice(const std::string& text);
  /// The same for a thread of a pool, which must not wait for the lock.
  void post_notice(const std::string& text) { notices_.add_once(text); }
  /// As notice(), but every time, since it is about one result.
  void warn(const std::string& text);

 private:
  class Scope {
   public:
    explicit Scope(Engine& engine);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Engine& engine_;
  };

  /// What a thread's pass keeps while it is without the lock.
  struct Suspended {
    std::optional<std::size_t> pinned_device;
    std::function<void(const Array&)> on_kernel_write;
  };

  void enter();
  void leave();

  mutable runtime::Monitor monitor_;
  std::recursive_mutex mutex_;
  int depth_ = 0;
  std::map<std::thread::id, Suspended> suspended_;
  std::vector<std::unique_ptr<runtime::Device>> devices_;
  std::optional<runtime::HostMemory> host_memory_;
  std::unique_ptr<Ranks> ranks_;
  MemoryPlan plan_;
  std::string lacks_fp64_;  ///< The name of a device without it.
  Notices notices_;
  ProgressReporter progress_;
  UserFunctions user_functions_;
  std::uint64_t streams_ = 0;
  std::optional<std::size_t> pinned_device_;
  std::function<std::shared_ptr<Engine>()> open_compiler_;
  std::shared_ptr<Engine> compiler_;
};

}  // namespace tilecl::detail
