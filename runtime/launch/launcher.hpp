#pragma once

#include <map>

#include "runtime/base/counters.hpp"
#include "runtime/base/monitor.hpp"
#include "runtime/device/pacer.hpp"
#include "runtime/device/queues.hpp"
#include "runtime/launch/libraries.hpp"
#include "runtime/program/kernel.hpp"

namespace tilecl::runtime {

/// Queued commands take memory, however short they are.
inline constexpr int most_launches_ahead = 256;

/// Enqueues built-in kernels within the device's limits on size and time. It lets the host run ahead by about
/// launch_ms and no more, so that a cancelled device is soon idle.
class Launcher {
 public:
  Launcher(const Queues& queues, const Description& device, Counters& counters, Monitor& monitor)
      : queues_(queues), device_(device), counters_(counters), monitor_(monitor), pacer_(device) {}

  void launch(Queue queue, Kernel& kernel, const Grid& grid, const Arguments& arguments);
  void launch(const LibraryWork& work);
  /// Such a launch happens whole or not at all.
  bool is_one_enqueue(const Kernel& kernel, const Grid& grid) const;

 private:
  /// Calls `enqueue` with each step's first part and its count of parts.
  template <class Enqueue>
  void in_steps(Pace& pace, double cost, std::uint64_t parts, std::uint64_t fewest,
                std::vector<cl::Event>& waits, Enqueue enqueue);
  /// The event may be null.
  cl::Event enqueue(Kernel& kernel, const Grid& grid, std::uint64_t first, std::uint64_t groups,
                    const Arguments& arguments, std::vector<cl::Event>& waits);
  void bound_backlog(const cl::Event& done, double seconds);

  const Queues& queues_;
  const Description& device_;
  Counters& counters_;
  Monitor& monitor_;
  Pacer pacer_;
  std::map<std::string, Pace> library_paces_;
  Queue queue_ = Queue::compute;  ///< Of the launch in hand.
  cl::Event checkpoint_;
  double seconds_since_checkpoint_ = 0;
};

}  // namespace tilecl::runtime
