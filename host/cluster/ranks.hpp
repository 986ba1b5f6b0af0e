#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "host/cluster/messenger.hpp"
#include "host/core/rank_map.hpp"
#include "host/core/region.hpp"

namespace tilecl::detail {

/// What the ranks need of a storage that they all know.
class SharedItems {
 public:
  virtual std::int64_t size() const = 0;
  /// Gives the items of a region that this rank holds, for another that has asked for them.
  virtual Message packed(const Region& region) const = 0;
  /// Records, between passes, that `rank` has written those items.
  virtual void pass_to(int rank, Interval interval) = 0;
  /// The same for all the items at once.
  virtual void pass_to(const Ownership& owners) = 0;
  /// Makes every later read an error, after a write has failed halfway.
  virtual void invalidate() = 0;

 protected:
  ~SharedItems() = default;
};

/// One context's view of its cluster. Between passes the ranks are *in step*: they run the same code and know
/// the same arrays. Within a pass each is *apart*, and what it makes is its own.
class Ranks {
 public:
  Ranks(const runtime::Monitor& monitor, std::shared_ptr<Messenger> messenger,
        const std::vector<double>& rates);

  Messenger& messenger() const { return *messenger_; }
  bool are_in_step() const { return !pass_; }

  Dealer& dealer() const { return *dealer_; }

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
  /// Each rank writes all the items that it is to own, or some of those that it holds already.
  enum class Writes { all, some };
  /// Every rank says alike how the running pass is likely to write a storage. If that comes true, or nobody
  /// writes it, the ranks need not tell each other their writes.
  void expect_writes(std::int64_t id, const Ownership& owners, Writes writes);

  struct Request {
    int rank;
    Region region;
  };
  /// The packed items of each region of a storage. Call it apart.
  std::vector<Message> fetch(std::int64_t id, const std::vector<Request>& requests);

  /// Has the running pass call `undo` when it ends, before those that were given earlier.
  void undo_after_pass(std::function<void()> undo) { undos_.push_back(std::move(undo)); }

 private:
  struct Expectation {
    std::int64_t id;
    Ownership owners;
    Writes writes;

    bool is_met_by(int rank, const std::vector<Holding>& written) const;
  };

  Message answer(const Message& question) const;
  std::uint64_t own_surprises() const;
  void share_writes();
  void learn_writes(const std::vector<Message>& by_rank);
  void rejoin();

  const runtime::Monitor& monitor_;
  std::shared_ptr<Messenger> messenger_;
  std::shared_ptr<Dealer> dealer_;
  std::optional<SideEffects> pass_;  ///< The rule of the running pass. It is empty while in step.
  std::map<std::int64_t, SharedItems*> storages_;
  std::map<std::int64_t, RankMap> writes_;  ///< By the id of their storage.
  std::vector<Expectation> expectations_;
  std::vector<std::function<void()>> undos_;
};

}  // namespace tilecl::detail
