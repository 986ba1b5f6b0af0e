#pragma once

#include "host/driver/fold.hpp"
#include "host/graph/flatten.hpp"

// The rules for what one kernel may hold.
namespace tilecl::detail {

/// What a node has to become.
enum class Goal {
  view,   ///< Any view of stored items.
  dense,  ///< Items in C order, in a storage of tilecl's own.
  copy,   ///< The same in a new storage, whatever it is now.
};

/// A node to store or, if it is a reduction, to run.
struct Task {
  Task(Node& of, Goal to);

  Node* node;
  Goal goal;
  Flattened flat;            ///< The items to store or to reduce.
  Node* taken_in = nullptr;  ///< The serial reduction that is a part of its code.
  bool is_welcome = false;   ///< Nobody has asked for it yet.

  /// It is null for a map, which a serial reduction also is.
  const Reduction* reduction() const {
    const auto* own = node->as<Reduction>();
    return own != nullptr && !own->is_serial ? own : nullptr;
  }
  /// Takes a serial reduction that it waits for into its own code, if it can do so and keep its bits. Returns
  /// whether it has.
  bool take_in(Node& serial, const MemoryPlan& memory);
};

struct PlanLimits {
  MemoryPlan memory;
  bool has_one_device = true;
  bool fuses = true;  ///< Without it, each kernel has one output.
};

struct PlannedKernel {
  enum class Kind {
    none,  ///< The one node to store is the view of stored items that `expression` gives.
    map,
    fold_on_host,
    fold_on_devices,
    rows,
  };

  Kind kind = Kind::none;
  std::vector<Node*> stored{};
  std::vector<std::vector<Imprint>> imprints{};  ///< For each stored node.
  std::vector<Node*> reduced{};                  ///< One for each of the fold's reducers.
  Expression expression{};                       ///< Unless it has a fold.
  std::optional<Fold> fold{};
  Node* taken_in = nullptr;
  bool has_welcome = false;
};

/// A kernel that grows by tasks, which have to outlive it.
class KernelDraft {
 public:
  /// The seed has to be ready. If it is a map, only maps may follow.
  KernelDraft(const Task& seed, const PlanLimits& limits);

  /// Adds the task if the kernel can hold it, and every reduction keeps the bits that it would have alone.
  void try_to_add(const Task& task);

  const std::vector<Node*>& reduced() const { return kernel_.reduced; }
  /// With `stays_on_device`, even a few results are finished there, if that needs no more than one tile.
  PlannedKernel finish(bool stays_on_device) &&;

 private:
  /// Whether its index space, its axes and what it waits for allow it to join.
  bool suits(const Task& task) const;
  bool can_follow_rows(const Task& task) const;
  bool fits(const PlannedKernel& kernel) const;

  const PlanLimits& limits_;
  std::vector<const Task*> tasks_;
  PlannedKernel kernel_;
};

}  // namespace tilecl::detail
