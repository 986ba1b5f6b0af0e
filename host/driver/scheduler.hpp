#pragma once

#include <functional>
#include <list>
#include <optional>

#include "host/codegen/expression.hpp"
#include "host/core/round_robin.hpp"
#include "host/driver/communicator.hpp"
#include "host/engine/engine.hpp"
#include "host/engine/rates.hpp"

namespace tilecl::detail {

struct Owner {
  int rank = 0;
  std::size_t device = 0;  ///< Of that rank, and known only to it.
};

/// Runs the tiles of one pass in order, each on its owner. It stays a few tiles behind those that it has been
/// given, and meanwhile their inputs are on the way.
class Scheduler {
 public:
  using Work = std::function<void(const Box& box)>;

  /// `written_bytes` is the size of what the pass stores.
  Scheduler(Engine& engine, const Communicator& communicator, const Expression& expression,
            const Domain& domain, std::int64_t written_bytes);

  /// The number of this rank's device for an array's chunk. It depends on sizes and tuning alone.
  std::size_t device_of(std::int64_t chunk) {
    return round_robin_ ? round_robin_->owner(chunk / communicator_.size()) : engine_.single_device();
  }
  /// The owner of the target's chunk. A rank that already holds the target, or else the largest input, goes
  /// first.
  Owner owner_by_target(const Box& box, const TileOperand& target, std::int64_t chunk_items);
  /// The owner of the chunk in which the largest input's part of the box starts; without one, the next in
  /// turn.
  Owner owner_by_input(const Box& box);

  /// Whether the device's next tile goes to its side queue. Every second one does, if tiles share no buffer.
  bool takes_side_queue(std::size_t device);

  /// Only the owner does the work, but every rank runs `before`.
  void add(const Box& box, Owner owner, Work work, std::function<void()> before = {});
  /// Runs the tiles that are left.
  void finish();

 private:
  struct Turn {
    Box box;
    Work work;  ///< Empty for another rank's.
    std::function<void()> before;
  };

  Owner owner_of(std::int64_t turn, const Box& box);
  void run(const Turn& turn);
  void run_next();

  Engine& engine_;
  const Communicator& communicator_;
  const Expression& expression_;
  const Domain& domain_;
  ProgressReporter::Pass progress_;
  std::optional<WeightedRoundRobin> round_robin_;
  std::optional<std::size_t> largest_input_;
  std::int64_t turns_ = 0;
  std::vector<std::int64_t> tiles_of_device_;
  std::list<Turn> waiting_;
  std::size_t own_waiting_ = 0;
};

}  // namespace tilecl::detail
