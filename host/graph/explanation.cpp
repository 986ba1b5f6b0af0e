#include "host/graph/explanation.hpp"

#include <algorithm>

namespace tilecl::detail {

Explanation::Explanation(const Engine& engine) : engine_(engine), counted_(engine.counters()) {}

int Explanation::enter(const std::string& label) {
  const int outer = step_;
  const auto number = std::ranges::find(labels_, label) - labels_.begin();
  if (number == std::ssize(labels_)) labels_.push_back(label);
  return_to(static_cast<int>(number));
  return outer;
}

void Explanation::return_to(int step) {
  count_own();
  step_ = step;
}

std::set<int> Explanation::steps_of(std::span<Node* const> nodes) const {
  std::set<int> steps;
  for (const Node* node : nodes_below(nodes, [](const Node& /*above*/) { return true; })) {
    // A given array may have been made by another job.
    if (!node->is_simple() && node->step > 0 && node->step < std::ssize(labels_)) steps.insert(node->step);
  }
  if (steps.empty()) steps.insert(step_);
  return steps;
}

void Explanation::count(std::string_view kernel, std::set<int> steps) {
  const runtime::Counters before = std::exchange(counted_, engine_.counters());
  if (counted_.launches == before.launches) return;
  auto entry = std::ranges::find_if(
      entries_, [&](const Entry& known) { return known.kernel == kernel && known.steps == steps; });
  if (entry == entries_.end()) entry = entries_.insert(entry, {kernel, std::move(steps)});
  entry->launches += counted_.launches - before.launches;
  entry->bytes += counted_.kernel_bytes - before.kernel_bytes;
}

}  // namespace tilecl::detail
