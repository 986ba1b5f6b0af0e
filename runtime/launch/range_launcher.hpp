#pragma once

#include "runtime/base/monitor.hpp"
#include "runtime/device/tuning.hpp"
#include "runtime/launch/recording.hpp"
#include "runtime/launch/user_kernel.hpp"
#include "runtime/memory/images.hpp"

namespace tilecl::runtime {

/// Enqueues users' kernels and recorded launches. Their cost is unknown, so the host finds how far it may run
/// ahead by how long it has to wait.
class RangeLauncher {
 public:
  RangeLauncher(const Queues& queues, Images& images, const Description& device, const Tuning& tuning,
                Counters& counters, Monitor& monitor)
      : queues_(queues),
        images_(images),
        device_(device),
        tuning_(tuning),
        counters_(counters),
        monitor_(monitor) {}

  void launch(UserKernel& kernel, const Range& range, const Arguments& arguments);

  /// The next launches may take far longer for their items than the last ones.
  void forget_pace() { allowed_items_ = 0; }
  void replay(const Command& command, const Recording& recording);

 private:
  /// Brings the buffers up to date. If some stand for images, it gives the arguments with those in their
  /// place.
  std::optional<Arguments> with_images(const std::vector<Arguments::Item>& items);
  /// The owner of a foreign buffer may use it at any time, so such a buffer keeps no image.
  void drop_foreign_images(const std::vector<Arguments::Item>& items);
  void launch_bound(UserKernel& kernel, const UserKernel::Plan& plan, const Arguments& arguments);
  void launch_pieces(UserKernel& kernel, const Range& range, const Arguments& arguments);
  void enqueue(const UserKernel& kernel, const BoundKernel& build, Queue queue, const Range& range);
  /// Returns the driver's status.
  cl_int try_to_enqueue(const BoundKernel& build, std::string_view name, Queue queue, const Range& range);
  void bound_backlog(Queue queue, double items);

  const Queues& queues_;
  Images& images_;
  const Description& device_;
  const Tuning& tuning_;
  Counters& counters_;
  Monitor& monitor_;

  std::vector<Arguments::Item> replayed_;  ///< It is kept for its capacity.
  cl::Event checkpoint_;
  double items_before_checkpoint_ = 0;
  double items_since_checkpoint_ = 0;
  int launches_since_checkpoint_ = 0;
  double allowed_items_ = 0;  ///< Between two checkpoints.
};

}  // namespace tilecl::runtime
