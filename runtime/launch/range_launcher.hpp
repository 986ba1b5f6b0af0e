#pragma once

#include "runtime/base/monitor.hpp"
#include "runtime/device/tuning.hpp"
#include "runtime/launch/recording.hpp"
#include "runtime/launch/user_kernel.hpp"

namespace tilecl::runtime {

/// Enqueues users' kernels and recorded launches. Their cost is unknown, so the host finds how far it may run
/// ahead by how long it has to wait.
class RangeLauncher {
 public:
  RangeLauncher(const Queues& queues, const Description& device, const Tuning& tuning, Counters& counters,
                Monitor& monitor)
      : queues_(queues), device_(device), tuning_(tuning), counters_(counters), monitor_(monitor) {}

  void launch(UserKernel& kernel, const Range& range, const Arguments& arguments);

  /// The next launches may take far longer for their items than the last ones.
  void forget_pace() { allowed_items_ = 0; }
  void replay(const Command& command, const Recording& recording);

 private:
  void launch_pieces(UserKernel& kernel, const Range& range, const Arguments& arguments);
  void enqueue(const UserKernel& kernel, const BoundKernel& build, Queue queue, const Range& range);
  /// Returns the driver's status.
  cl_int try_to_enqueue(const BoundKernel& build, std::string_view name, Queue queue, const Range& range);
  void bound_backlog(Queue queue, double items);

  const Queues& queues_;
  const Description& device_;
  const Tuning& tuning_;
  Counters& counters_;
  Monitor& monitor_;

  cl::Event checkpoint_;
  double items_before_checkpoint_ = 0;
  double items_since_checkpoint_ = 0;
  int launches_since_checkpoint_ = 0;
  double allowed_items_ = 0;  ///< Between two checkpoints.
};

}  // namespace tilecl::runtime
