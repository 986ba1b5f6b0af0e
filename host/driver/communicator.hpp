#pragma once

#include <functional>
#include <optional>

#include "host/cluster/ranks.hpp"
#include "host/codegen/expression.hpp"
#include "host/engine/engine.hpp"

// How passes share work among ranks. Without a cluster, and within another pass, the communicator is this
// rank alone and nothing here costs anything. Call it under the engine's lock.
namespace tilecl::detail {

/// The ranks that share one pass. Each takes its own turns, which it finds in an Ownership or by walking the
/// whole plan.
class Communicator {
 public:
  explicit Communicator(Ranks* ranks = nullptr) : ranks_(ranks) {}

  int rank() const { return ranks_ != nullptr ? ranks_->messenger().place().rank : 0; }
  int size() const { return ranks_ != nullptr ? ranks_->messenger().place().size : 1; }

  /// Turns that go round, as chunks do.
  int owner_of_turn(std::int64_t turn) const;
  /// This rank's part of `count` turns, if neighbours are to stay together.
  Interval own_run(std::int64_t count) const;
  /// The rank that has last written the item in the middle of the box, if any.
  std::optional<int> holder(const Storage& storage, const Layout& layout, const Box& box) const;

  /// Call it before each turn, since the other ranks may be waiting for items.
  void serve() const;
  /// Makes ranks fail that compute something else.
  void note(const Expression& expression) const;
  void note(std::string_view source) const;
  void note(const Ownership& owners) const;

  // These two need several ranks.
  Dealer& dealer() const { return ranks_->dealer(); }
  Messenger& messenger() const { return ranks_->messenger(); }

 private:
  Ranks* ranks_;
};

template <class Pass>
void with_communicator(Engine& engine, Pass pass) {
  engine.note_activity();
  if (!engine.is_shared()) return pass(Communicator());
  engine.ranks()->run_apart([&] { pass(Communicator(engine.ranks())); });
}

/// The same, but a pass that reaches Engine::before_side_effect() starts again, with every rank running all
/// of it in step.
void with_communicator_if_pure(Engine& engine, const std::function<void(const Communicator&)>& pass);

/// For work that cannot be shared.
template <class Work>
void on_one_rank(Engine& engine, Work work) {
  with_communicator(engine, [&](const Communicator& communicator) {
    if (communicator.rank() == 0) work();
  });
}

/// Runs `work` in step. An error on one rank is then thrown on all.
void together(Engine& engine, const std::function<void()>& work);

/// Each rank's message, in their order. Its cost grows with the ranks, as does that of the next.
std::vector<Message> from_all_ranks(Engine& engine, Message own);
/// Gives each rank its message, and returns those for this one.
std::vector<Message> traded_with_ranks(Engine& engine, std::vector<Message> for_each_rank);
/// As Messenger::merged().
Message merged_over_ranks(Engine& engine, Message own, const Messenger::Merge& merge);
/// Adds up the ranks' lists, which have one length, place by place.
std::vector<std::int64_t> summed_over_ranks(Engine& engine, const std::vector<std::int64_t>& own);
/// Tells for each condition whether it holds on some rank.
std::vector<bool> on_any_rank(Engine& engine, std::vector<bool> holds);
/// For a number that decides the plan, and that ranks may see differently.
std::int64_t least_of_ranks(Engine& engine, std::int64_t own);

}  // namespace tilecl::detail
