#pragma once

#include "host/codegen/expression.hpp"
#include "host/driver/scheduler.hpp"

namespace tilecl::detail {

/// Gives the tiles of an expression to the scheduler as turns. A tile runs where its items lie, and its
/// inputs are fetched ahead.
class TileTurns {
 public:
  /// `written_bytes` is the size of what the pass stores.
  TileTurns(Engine& engine, const Communicator& communicator, const Expression& expression,
            const Domain& domain, std::int64_t written_bytes);

  /// How several ranks share the items, as deal_tiles() finds it. The target may be null. Without an answer,
  /// every rank has to walk all the tiles and ask for their owners.
  std::optional<Ownership> deal(const Tiler& tiler, const TileOperand* target, std::int64_t chunk_items,
                                std::size_t whole_axes = 0) const;
  /// From now on only this rank's tiles are added, which have so many items in all.
  void keep_to_own(std::int64_t items);
  /// Visits only this rank's tiles, as Tiler::walk_run() does.
  void walk_own(const Tiler& tiler, const Ownership& owners, const Tiler::Visit& visit,
                const std::vector<Cut>& cuts = {});

  std::size_t device_of(std::int64_t chunk) { return scheduler_.device_of(chunk); }
  /// The owner of the target's chunk. A rank that already holds the target, or else the largest input, goes
  /// first.
  Owner owner_by_target(const Box& box, const TileOperand& target, std::int64_t chunk_items);
  /// The owner of the chunk in which the largest input's part of the box starts; without one, the next in
  /// turn.
  Owner owner_by_input(const Box& box);

  /// Whether the owner's next tile goes to its side queue. Every second one does, if tiles share no buffer.
  bool takes_side_queue(const Owner& owner);

  /// The owner calls `work` with the box, and every rank runs `before`.
  template <class Work>
  void add(const Box& box, Owner owner, Work work, std::function<void()> before = {}) {
    Turn turn = turn_of(box, owner);
    turn.before = std::move(before);
    if (turn.fetch) {
      turn.work = [box, work = std::move(work)] { work(box); };
    } else {
      // The only tile runs at once, and is spared the copies.
      turn.work = [&] { work(box); };
    }
    scheduler_.add(std::move(turn));
  }
  void finish() { scheduler_.finish(); }

 private:
  Turn turn_of(const Box& box, Owner owner);
  Owner owner_of(std::int64_t turn, const Box& box);
  Owner noted(Owner owner, const Box& box) const;
  std::int64_t next_turn();

  Engine& engine_;
  const Communicator& communicator_;
  const Expression& expression_;
  const Domain& domain_;
  Scheduler scheduler_;
  std::optional<std::size_t> largest_input_;
  std::int64_t turns_ = 0;
  bool has_only_own_ = false;
  std::vector<std::int64_t> tiles_of_device_;
};

}  // namespace tilecl::detail
