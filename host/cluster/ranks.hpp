#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "host/cluster/messenger.hpp"
#include "host/core/rank_map.hpp"
#include "host/core/region.hpp"
#include "host/core/round_robin.hpp"

namespace tilecl::detail {

/// What the ranks need of a storage that they all know.
class SharedItems {
 public:
  virtual std::int64_t size() const = 0;
  /// Gives the items of a region that this rank holds, for another that has asked for them.
  virtual Message packed(const Region& region) const = 0;
  /// Records, between passes, that `rank` has written those items.
  virtual void pass_to(int rank, Interval interval) = 0;
  /// Makes every later read an error, after a write has failed halfway.
  virtual void invalidate() = 0;

 protected:
  ~SharedItems() = default;
};

/// One context's view of its cluster. Between passes the ranks are *in step*: they run the same code and know
/// the same arrays. Within a pass each is *apart*, and what it makes is its own.
class Ranks {
 public:
  Ranks(const runtime::Monitor& monitor, std::shared_ptr<Messenger> messenger, std::vector<double> rates);

  Messenger& messenger() const { return *messenger_; }
  bool are_in_step() const { return !pass_; }

  /// Deals turns round in proportion to the ranks' rates.
  int owner_of_turn(std::int64_t turn) { return static_cast<int>(round_robin_.owner(turn)); }
  /// The first of `count` turns that a rank gets if each gets one run of them.
  std::int64_t start_of_run(int rank, std::int64_t count) const;

  enum class SideEffects { allowed, refused };
  /// Runs a pass. Afterwards every rank knows what the others have written.
  void run_apart(const std::function<void()>& work, SideEffects side_effects = SideEffects::allowed);
  struct SideEffect {};
  /// Throws SideEffect during a pass that refuses them.
  void before_side_effect() const;

  /// Gives an id to a storage that is made in step.
  std::int64_t register_shared(SharedItems& storage);
  void unregister_shared(std::int64_t id, const SharedItems& storage);
  /// Ignores a storage that is this rank's own.
  void record_write(std::int64_t id, const SharedItems& storage, Interval interval);

  struct Request {
    int rank;
    Region region;
  };
  /// The packed items of each region of a storage. Call it apart.
  std::vector<Message> fetch(std::int64_t id, const std::vector<Request>& requests);

  /// Has the running pass call `undo` when it ends, before those that were given earlier.
  void undo_after_pass(std::function<void()> undo) { undos_.push_back(std::move(undo)); }

 private:
  struct Write {
    std::int64_t id;
    Interval interval;
  };

  Message answer(const Message& question) const;
  void learn_writes(const std::vector<Message>& by_rank);
  void rejoin();

  const runtime::Monitor& monitor_;
  std::shared_ptr<Messenger> messenger_;
  std::vector<double> rates_before_;  ///< The sum over the ranks before each, and last over all.
  WeightedRoundRobin round_robin_;
  std::optional<SideEffects> pass_;  ///< The rule of the running pass. It is empty while in step.
  std::map<std::int64_t, SharedItems*> storages_;
  std::vector<Write> writes_;
  std::vector<std::function<void()>> undos_;
};

}  // namespace tilecl::detail
