#include "host/graph/planner.hpp"

#include <algorithm>
#include <list>

#include "host/core/shape.hpp"
#include "host/graph/kernel_draft.hpp"
#include "host/storage/storage.hpp"

namespace tilecl::detail {
namespace {

class Planner {
 public:
  Planner(const Request& request, const PlanLimits& limits) : request_(request), limits_(limits) {
    for (Node* node : request.wanted) require(*node, request.goal);
  }

  PlannedKernel next() {
    for (const Task& task : tasks_) {
      if (task.flat.is_ready() && is_mere_view(task))
        return {.stored = {task.node}, .expression = task.flat.expression};
    }
    // Maps wait for the reductions, since they may go with one of those or with the maps that follow them.
    auto seed = std::ranges::find_if(
        tasks_, [](const Task& task) { return task.flat.is_ready() && task.reduction(); });
    if (seed == tasks_.end()) seed = tasks_.begin();

    KernelDraft draft(*seed, limits_);
    if (limits_.fuses) {
      for (const Task& task : tasks_) {
        if (&task != &*seed && !is_mere_view(task)) draft.try_to_add(task);
      }
      add_welcome(draft, seed->flat.expression.shape);
    }
    const bool stays_on_device =
        limits_.fuses && limits_.has_one_device &&
        std::ranges::all_of(draft.reduced(), [&](const Node* node) { return only_kernels_read(*node); });
    return std::move(draft).finish(stays_on_device);
  }

 private:
  bool has_task(const Node& node) const { return std::ranges::count(tasks_, &node, &Task::node) > 0; }

  /// Adds the node's task after those that it depends on.
  void require(Node& node, Goal goal) {
    if (const auto known = std::ranges::find(tasks_, &node, &Task::node); known != tasks_.end()) {
      known->goal = std::max(known->goal, goal);
      return;
    }
    Task task(node, goal);
    take_in_serial(task);
    if (task.flat.obstacle != nullptr) {
      require(*task.flat.obstacle, Goal::dense);
    } else {
      for (Node* reduction : task.flat.reductions) require(*reduction, Goal::view);
    }
    tasks_.push_back(std::move(task));
  }

  /// A serial reduction runs within its first reader, unless somebody is going to need it stored.
  void take_in_serial(Task& task) const {
    if (!limits_.fuses || task.flat.obstacle != nullptr) return;
    for (Node* read : std::vector(task.flat.reductions)) {
      const Reduction& reduction = *read->as<Reduction>();
      const bool is_better_stored =
          read->fits(limits_.memory) && (reduction.was_taken_in || is_needed(*read));
      if (reduction.is_serial && !is_better_stored && task.take_in(*read, limits_.memory)) return;
    }
  }

  bool is_needed(const Node& node) const {
    return node.is_held() || has_task(node) || std::ranges::count(request_.wanted, &node) > 0;
  }

  static bool is_mere_view(const Task& task) {
    const Input* view = task.flat.expression.as_view();
    if (view == nullptr || task.reduction() != nullptr || task.goal == Goal::copy) return false;
    return task.goal == Goal::view || is_own_run(task.flat.expression);
  }

  void add_welcome(KernelDraft& draft, const Shape& shape) {
    for (const NodeRef& node : request_.welcome) {
      const auto* reduction = node->as<Reduction>();
      if (reduction != nullptr && reduction->is_serial) continue;
      const Node& items = reduction != nullptr ? *node->operands[0] : *node;
      if (items.shape != shape || node->is_simple() || node->as<Postponed>() != nullptr || has_task(*node) ||
          std::ranges::count(welcome_, node.get(), &Task::node) > 0)
        continue;
      Task& task = welcome_.emplace_back(*node, Goal::view);
      task.is_welcome = true;
      take_in_serial(task);
      if (!is_mere_view(task)) draft.try_to_add(task);
    }
  }

  bool only_kernels_read(const Node& reduction) const {
    if (request_.host_reads && reduction.is_held()) return false;
    // A kernel of a few items most likely makes a result for the host.
    return std::ranges::any_of(tasks_, [&](const Task& task) {
      return count_items(task.flat.expression.shape) > most_host_outputs &&
             std::ranges::count(task.flat.reductions, &reduction) > 0;
    });
  }

  const Request& request_;
  const PlanLimits& limits_;
  std::vector<Task> tasks_;
  std::list<Task> welcome_;
};

}  // namespace

bool is_own_run(const Expression& expression) {
  const Input* view = expression.as_view();
  return view != nullptr && is_dense(view->layout, expression.shape) && !view->storage->is_borrowed();
}

bool has_reached(const Node& node, Goal goal) {
  return node.as_view() != nullptr &&
         (goal == Goal::view || (goal == Goal::dense && is_own_run(*node.as<Expression>())));
}

PlanLimits limits_of(const Engine& engine) {
  return {engine.plan(), engine.devices().size() <= 1, engine.fuses() && engine.ranks() == nullptr};
}

PlannedKernel next_kernel(const Request& request, const PlanLimits& limits) {
  return Planner(request, limits).next();
}

}  // namespace tilecl::detail
