#pragma once

#include <map>
#include <memory>
#include <vector>

#include "host/cluster/messenger.hpp"
#include "host/codegen/expression.hpp"
#include "host/core/rank_map.hpp"
#include "host/core/region.hpp"
#include "host/engine/round_robin.hpp"

namespace tilecl::detail {

class Engine;
struct Node;

/// One context's view of its cluster. Between passes the ranks are *in step*: they run the same code and know
/// the same arrays. Within a pass each is *apart*, and what it makes is its own.
class Ranks {
 public:
  Ranks(Engine& engine, std::shared_ptr<Messenger> messenger, std::vector<double> rates);

  Messenger& messenger() const { return *messenger_; }
  bool are_in_step() const { return !is_apart_; }

  /// Deals turns round in proportion to the ranks' rates.
  int owner_of_turn(std::int64_t turn) { return static_cast<int>(shares_.owner(turn)); }
  /// The first of `count` turns that a rank gets if each gets one run of them.
  std::int64_t start_of_run(int rank, std::int64_t count) const;

  /// Runs a pass. Afterwards every rank knows what the others have written.
  void run_apart(const std::function<void()>& work);

  /// Gives an id to a storage that is made in step.
  std::int64_t enrol(Storage& storage);
  void strike_off(std::int64_t id, const Storage& storage);
  /// Ignores a storage that is this rank's own.
  void record_write(std::int64_t id, const Storage& storage, Stretch stretch);

  struct Wish {
    int rank;
    Region region;
  };
  /// The packed items of each region of a storage. Call it apart.
  std::vector<Message> fetch(std::int64_t id, const std::vector<Wish>& wishes);

  /// Call it before a node is evaluated. One that all ranks know is put back when the pass ends.
  void keep_original(const std::shared_ptr<Node>& node);

  /// While this is set, Engine::before_common_change() throws CommonWrite.
  bool forbids_common_writes = false;
  struct CommonWrite {};

 private:
  struct Write {
    std::int64_t id;
    Stretch stretch;
  };

  Message answer(const Message& question) const;
  void learn_writes(const std::vector<Message>& by_rank);
  void rejoin();

  Engine& engine_;
  std::shared_ptr<Messenger> messenger_;
  std::vector<double> rates_before_;  ///< The sum over the ranks before each, and last over all.
  Shares shares_;
  bool is_apart_ = false;
  std::map<std::int64_t, Storage*> storages_;
  std::vector<Write> writes_;
  std::vector<std::pair<std::shared_ptr<Node>, Expression>> originals_;
};

}  // namespace tilecl::detail
