#pragma once

#include <functional>
#include <list>
#include <optional>

#include "host/core/round_robin.hpp"
#include "host/driver/communicator.hpp"

namespace tilecl::detail {

struct Owner {
  int rank = 0;
  std::size_t device = 0;  ///< It is a device of that rank, and known only to it.
};

/// One step of a pass: a tile, a box, a block or a bucket.
struct Turn {
  Owner owner;
  std::int64_t size = 1;           ///< Its part of the pass's progress.
  std::function<void()> before{};  ///< Every rank runs it, ahead of the work.
  std::function<void()> fetch{};   ///< The owner runs it a few turns early, to start the transfers.
  std::function<void()> work{};    ///< The owner runs it, with an Affinity to its device.
};

/// Deals the turns of one pass to ranks and devices, and runs them in order. Between turns it reports
/// progress, notices a cancellation and serves other ranks. Who gets a turn depends on sizes and tuning
/// alone.
class Scheduler {
 public:
  struct Options {
    bool streams = false;         ///< The data passes the devices' memory, so their links set their rates.
    std::size_t turns_ahead = 0;  ///< So many turns of each device are fetched beyond the one that runs.
  };

  Scheduler(Engine& engine, const Communicator& communicator, Options options);

  /// The number of this rank's device for an array's chunk, which keeps it from one pass to the next.
  std::size_t device_of(std::int64_t chunk) { return device_in_turn(chunk / communicator_.size()); }
  /// That rank, and if it is this one, the next of its devices.
  Owner next_owner_on(int rank);
  /// The next of the owners that go round all ranks.
  Owner next_owner() { return next_owner_on(communicator_.owner_of_turn(dealt_++)); }
  /// This rank's part of `count` turns, if neighbours are to stay together.
  Interval own_run(std::int64_t count) const { return communicator_.own_run(count); }
  bool is_own(const Owner& owner) const { return owner.rank == communicator_.rank(); }
  runtime::Device& device(const Owner& owner) const { return *engine_.devices()[owner.device]; }

  /// Starts reporting progress, for turns whose sizes add up to `size`.
  void expect(std::int64_t size) { progress_.emplace(engine_.progress(), size); }
  /// A turn without `fetch` runs at once if none is waiting. Another rank's may be left out, unless it has a
  /// `before`.
  void add(Turn turn);
  /// Runs the turns that are waiting.
  void finish();

 private:
  std::size_t device_in_turn(std::int64_t turn) {
    return round_robin_ ? round_robin_->owner(turn) : only_device_;
  }
  void run(const Turn& turn);
  void run_next();

  Engine& engine_;
  const Communicator& communicator_;
  std::size_t most_waiting_;
  std::optional<WeightedRoundRobin> round_robin_;
  std::size_t only_device_ = 0;  ///< It gets all the turns if there is no round robin.
  std::int64_t dealt_ = 0;
  std::int64_t own_dealt_ = 0;
  std::optional<ProgressReporter::Pass> progress_;
  std::list<Turn> waiting_;
  std::size_t own_waiting_ = 0;
};

}  // namespace tilecl::detail
