#pragma once

#include "runtime/launch/guard_report.hpp"
#include "runtime/program/programs.hpp"

namespace tilecl::runtime {

/// Finds writes to the margins of a guarded device's buffers. The arrays themselves are never copied.
class Guard {
 public:
  Guard(const Queues& queues, Programs& programs);

  void fill_margins(const std::vector<GuardedArray>& arrays);
  /// Waits for the compute queue.
  std::optional<StrayWrite> check_margins(const std::vector<GuardedArray>& arrays);

 private:
  void enqueue(cl::Kernel& kernel, const GuardedArray& array);

  const Queues& queues_;
  cl::Kernel fill_;
  cl::Kernel check_;
  cl::Buffer found_;
  std::uint32_t patterns_ = 0;
};

}  // namespace tilecl::runtime
