#pragma once

#include "host/graph/explanation.hpp"

namespace tilecl::detail {

/// The latest nodes that one thread or job has made, which a plan may want to know of. It keeps none of them
/// alive, and other threads have no say in it. Use it under the engine's lock.
class Agenda {
 public:
  /// The calling thread's.
  static Agenda& of(Engine& engine);

  /// Those of all threads that have yet to run.
  static std::vector<NodeRef> all_pending(Engine& engine);

  void add_lazy(const std::shared_ptr<Node>& node);
  /// A lazy array that a job returns, and that is therefore likely to be read.
  void add_returned(const std::shared_ptr<Node>& node);
  /// A reduction or a postponed operation.
  void add_pending(const std::shared_ptr<Node>& node);
  /// A view of a small part of a storage.
  void add_view(const std::shared_ptr<Node>& node);

  /// Takes a pending node off the agenda, so that it runs only when it is read.
  void forget(const Node& node);

  /// Those that have yet to run, the oldest first, less the serial reductions that are better left to their
  /// readers.
  std::vector<NodeRef> pending() const;
  /// The lazy arrays that the caller holds, and that a job has returned or no other node is made from.
  std::vector<NodeRef> results() const;
  /// The small views of the storage, also those that have since been copied.
  std::vector<NodeRef> views_of(const Storage& storage) const;
  /// A reduction with that fingerprint, whether it has run or not.
  std::shared_ptr<Node> find(const Fingerprint& fingerprint) const;

  /// Where a loop has last overflowed a kernel, and beyond which weight it is to be cut there.
  struct LoopCut {
    Fingerprint place{};
    int weight = 0;
    bool has_served = false;
  };
  LoopCut& loop_cut() { return loop_cut_; }

  bool is_of_job() const { return is_of_job_; }
  /// It is null unless a job has asked for one.
  Explanation* explanation() const { return explanation_; }

  /// While a job runs, the thread has an empty agenda, whose nodes then join the earlier one.
  class Scope;

  using List = std::vector<std::weak_ptr<Node>>;
  /// All that it knows of nodes. Checkpoints keep the lists in this order.
  static std::array<List Agenda::*, 4> lists();

 private:
  List lazy_;
  List returned_;
  List pending_;
  List views_;
  LoopCut loop_cut_;
  bool is_of_job_ = false;
  Explanation* explanation_ = nullptr;
};

class Agenda::Scope {
 public:
  Scope(Engine& engine, Explanation* explanation);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  Engine& engine_;
  Agenda outer_;
};

/// Whether the caller's own call is being served, so that work may be put off or brought forward. Within
/// another operation or a pass it may not; nor on a cluster, whose ranks may hold different arrays. Call it
/// under the lock, taken once.
bool may_plan_ahead(const Engine& engine);

}  // namespace tilecl::detail
