#pragma once

#include <mpi.h>

#include <array>
#include <atomic>
#include <chrono>
#include <optional>
#include <thread>
#include <tilecl/error.hpp>
#include <vector>

#include "host/cluster/link.hpp"

namespace tilecl::detail {

/// Notices that a host or a link has failed, which MPI may never report. A thread trades heartbeats with a
/// few partners, so a rank that is busy with anything else still answers. Whoever misses them tells its
/// partners, and they theirs.
class Watch {
 public:
  /// All ranks call it. It gives null on one host, where the launcher notices a dead rank, if a rank's MPI
  /// allows no second thread, or if the first rank's TILECL_RANK_TIMEOUT is 0.
  static std::shared_ptr<Watch> start(MPI_Comm communicator, const Place& place);

  Watch(MPI_Comm communicator, const Place& place, int timeout_seconds);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  /// The process that has made it has to destroy it.
  ~Watch() { end(); }

  /// Takes leave of the partners, so that they do not miss this rank. MPI_Finalize does that too.
  void end();
  /// As Link::lost_contact().
  const Error* loss() const { return has_loss_ ? &*loss_ : nullptr; }

 private:
  using Clock = std::chrono::steady_clock;
  enum Signal { beat, farewell, alarm };
  struct Partner {
    int rank;
    Clock::duration silence{};
  };
  /// The rank that has fallen silent, and the one that has noticed.
  using Report = std::array<int, 2>;

  void keep_watch();
  std::optional<Report> listen(bool has_said_farewell);
  void signal(int rank, Signal kind);
  void raise_alarm(const Report& report);

  MPI_Comm communicator_{};
  int rank_;
  std::chrono::seconds timeout_;
  std::vector<Partner> partners_;
  Report report_{};
  std::optional<Error> loss_;
  std::atomic<bool> has_loss_ = false;
  std::atomic<bool> is_leaving_ = false;
  int finalizer_ = MPI_KEYVAL_INVALID;
  std::thread thread_;
};

}  // namespace tilecl::detail
