#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/graph/node.hpp"

namespace tilecl::detail {

/// Notes which of a job's steps each kernel holds, and what it moves. Use it under the engine's lock.
class Explanation {
 public:
  /// All the runs of one kind of kernel for the same steps.
  struct Entry {
    std::string_view kernel;
    std::set<int> steps;
    std::uint64_t launches = 0;
    std::uint64_t bytes = 0;
  };

  explicit Explanation(const Engine& engine);

  /// Nodes that are made from now on belong to this step. Returns the number of the one before.
  int enter(const std::string& label);
  void return_to(int step);
  int step() const { return step_; }

  /// The steps that have made these nodes and the lazy ones that they are computed from.
  std::set<int> steps_of(std::span<Node* const> nodes) const;
  /// Counts the launches since the last count for the present step, as an operation's own kernels.
  void count_own() { count("operation", {step_}); }
  void count(std::string_view kernel, std::set<int> steps);

  const std::vector<Entry>& entries() const { return entries_; }
  const std::string& label(int step) const { return labels_[step]; }

 private:
  const Engine& engine_;
  std::vector<std::string> labels_{"the job"};
  int step_ = 0;
  std::vector<Entry> entries_;
  runtime::Counters counted_;
};

}  // namespace tilecl::detail
