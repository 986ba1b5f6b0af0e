#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <tilecl/context.hpp>
#include <tilecl/dtype.hpp>
#include <utility>
#include <vector>

#include "host/core/refuse.hpp"
#include "host/core/user_functions.hpp"
#include "host/engine/context_lock.hpp"
#include "host/engine/memory_plan.hpp"
#include "host/engine/notices.hpp"
#include "host/engine/precision.hpp"
#include "host/engine/progress.hpp"
#include "runtime/device.hpp"
#include "runtime/memory/host_memory.hpp"

namespace tilecl::detail {

struct Agendas;
class Ranks;

/// Thrown where a dry run needs the items of an array.
struct ValueUnknown {};

/// What a Context refers to. It owns the devices and the services around them, and knows of no pass.
class Engine {
 public:
  /// It is dry until it adopts devices; open_engine() does both.
  explicit Engine(const ContextOptions& options);
  /// A dry engine has no device. It follows shapes and types, and computes nothing.
  struct Dry {
    bool has_fp64;
    std::function<std::shared_ptr<Engine>()> open_compiler;  ///< Opens the device that compiler() gives.
    Notices::Listener on_warning{};
  };
  explicit Engine(Dry dry);
  ~Engine();

  /// Takes devices that report to monitor(), the strongest first, and plans their memory.
  void adopt(std::vector<std::unique_ptr<runtime::Device>> devices);
  /// Agrees on one plan with the other ranks, once all have adopted their devices, which work at that rate.
  void join(const std::shared_ptr<Messenger>& messenger, double rate, bool is_gpu);

  /// Runs `work` under the lock, which guards the devices and all chunks. Only a public Error comes out.
  template <class Work>
  decltype(auto) locked(Work&& work) {
    const ContextLock::Scope scope(lock_);
    try {
      return guarded(work);
    } catch (const Error& error) {
      blame_launches(error);
      throw;
    }
  }
  void if_unlocked(const std::function<void()>& work) { lock_.run_if_free(work); }
  /// Runs the user's own code from within a pass, without the lock.
  void unlocked(const std::function<void()>& work) { lock_.run_released(work); }
  /// Whether the lock's holder has taken it more than once, as an operation has that another one calls.
  bool is_nested() const { return lock_.depth() > 1; }

  bool is_dry() const { return devices_.empty(); }
  const std::vector<std::unique_ptr<runtime::Device>>& devices() const { return devices_; }
  /// The device that answers questions about the user's code. A dry engine opens one for that, or throws
  /// ValueUnknown.
  runtime::Device& compiler();
  runtime::HostMemory& host_memory() { return *host_memory_; }
  const MemoryPlan& plan() const { return plan_; }
  /// Refuses so many items if the devices, host memory and the spill file together cannot hold them.
  void check_capacity(std::int64_t items, DType dtype);
  const Precision& precision() const { return precision_; }

  /// It is null without a cluster of several.
  Ranks* ranks() const { return ranks_.get(); }
  /// Whether a pass that starts now is shared with other ranks.
  bool is_shared() const;
  /// Call it before changing something that outlives the call, such as a cache or a counter. Blocks that do
  /// so cannot be shared out.
  void before_side_effect() const;

  /// For a draw of random numbers that names no stream.
  std::uint64_t next_stream() {
    before_side_effect();
    return streams_++;
  }
  UserFunctions& user_functions() { return user_functions_; }
  /// It rises with every pass and every new storage, so it shows whether some calls have done more than add
  /// nodes.
  std::uint64_t activity() const { return activity_; }
  void note_activity() { ++activity_; }
  /// The totals of all the devices.
  runtime::Counters counters() const;
  /// Waits for the work that has been enqueued.
  void finish();
  /// Only host/graph/ knows what these are.
  std::shared_ptr<Agendas>& agendas() { return agendas_; }
  /// Whether kernels may have several outputs, and reductions may wait. Tests compare the two ways.
  bool fuses() const { return fuses_; }
  void stop_fusing() { fuses_ = false; }
  /// It needs no lock.
  runtime::Monitor& monitor() const { return monitor_; }
  ProgressReporter& progress() { return progress_; }

  /// The text reaches the callback once, when the lock is next released.
  void notice(const std::string& text);
  /// The same for a thread of a pool, which must not wait for the lock.
  void post_notice(const std::string& text) { notices_.add_once(text); }
  /// As notice(), but every time, since it is about one result.
  void warn(const std::string& text);
  /// As notice(), but a dry engine passes it on too.
  void compiler_warning(const std::string& text);

 private:
  /// If it is a driver's failure that a user's kernel may have caused, throws one that says so.
  void blame_launches(const Error& error) const;
  /// Records that the device lacks fp64.
  void narrow_for(const std::string& device);

  mutable runtime::Monitor monitor_;
  Notices notices_;
  ContextLock lock_;
  std::vector<std::unique_ptr<runtime::Device>> devices_;
  std::optional<runtime::HostMemory> host_memory_;
  std::unique_ptr<Ranks> ranks_;
  MemoryPlan plan_;
  Precision precision_;
  ProgressReporter progress_;
  UserFunctions user_functions_;
  std::shared_ptr<Agendas> agendas_;
  bool fuses_ = true;
  std::atomic<std::uint64_t> activity_ = 0;
  std::uint64_t streams_ = 0;
  std::function<std::shared_ptr<Engine>()> open_compiler_;
  std::shared_ptr<Engine> compiler_;
  Notices dry_warnings_;
};

}  // namespace tilecl::detail
