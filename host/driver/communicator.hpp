#pragma once

#include <functional>
#include <optional>

#include "host/cluster/ranks.hpp"
#include "host/graph/node.hpp"

// How passes share work among ranks. Without a cluster, and within another pass, the team is this rank alone
// and nothing here costs anything. Call it under the engine's lock.
namespace tilecl::detail {

/// The ranks that share one pass. Each walks the whole plan, and takes its own turns.
class Team {
 public:
  explicit Team(Ranks* ranks = nullptr) : ranks_(ranks) {}

  int rank() const { return ranks_ != nullptr ? ranks_->messenger().place().rank : 0; }
  int size() const { return ranks_ != nullptr ? ranks_->messenger().place().size : 1; }

  /// Turns that go round, as chunks do.
  int owner_of_turn(std::int64_t turn) const { return ranks_ != nullptr ? ranks_->owner_of_turn(turn) : 0; }
  /// This rank's part of `count` turns, if neighbours are to stay together.
  Stretch own_run(std::int64_t count) const;
  /// The rank that has last written the item in the middle of the box, if any.
  std::optional<int> holder(const Storage& storage, const Layout& layout, const Box& box) const;

  /// Call it before each turn, since the other ranks may be waiting for items.
  void serve() const;
  /// Makes ranks fail that compute something else.
  void note(const Expression& expression) const;
  void note(std::string_view source) const;
  Messenger& messenger() const { return ranks_->messenger(); }

 private:
  Ranks* ranks_;
};

template <class Pass>
void as_team(Engine& engine, Pass pass) {
  if (!engine.is_shared()) return pass(Team());
  engine.ranks()->run_apart([&] { pass(Team(engine.ranks())); });
}

/// For work that cannot be shared.
template <class Work>
void on_one_rank(Engine& engine, Work work) {
  as_team(engine, [&](const Team& team) {
    if (team.rank() == 0) work();
  });
}

/// The same for work that replaces `arrays`, which all ranks then know. There is at least one.
void on_one_rank(std::vector<Array>& arrays, const std::function<void()>& work);

/// Runs `work` in step. An error on one rank is then thrown on all.
void together(Engine& engine, const std::function<void()>& work);

/// Each rank's message, in their order.
std::vector<Message> from_all_ranks(Engine& engine, Message own);
/// For a number that decides the plan, and that ranks may see differently.
std::int64_t least_of_ranks(Engine& engine, std::int64_t own);

/// An array that a rank has made during a pass.
struct Posting {
  Shape place;
  Array items;
};

/// Those of all the ranks, in the order of their places and then of their ranks. The items stay where they
/// are.
std::vector<Posting> published(const std::shared_ptr<Engine>& engine, std::vector<Posting> own);
std::vector<Array> published(const std::shared_ptr<Engine>& engine, const std::vector<Array>& own);

/// Copies published boxes, whose places are their first indexes, into the array that they make up.
void put_together(const std::shared_ptr<Storage>& target, const Shape& shape,
                  const std::vector<Posting>& boxes);

/// Takes a line from one turn of a pass to the next, whichever ranks have them.
class Relay {
 public:
  explicit Relay(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {}

  const std::shared_ptr<Engine>& engine() const { return engine_; }

  /// The next turn has to take it.
  void give(Array line) { line_ = std::move(line); }
  Array take();

  /// The pass calls this before every turn, on every rank.
  void reach(const Team& team, int owner);

 private:
  std::shared_ptr<Engine> engine_;
  std::optional<Array> line_;
  int owner_ = 0;
  int last_owner_ = 0;
};

}  // namespace tilecl::detail
