#pragma once

#include "runtime/launch/guard_report.hpp"
#include "runtime/program/programs.hpp"

namespace tilecl::runtime {

/// Finds writes to the margins of a guarded device's buffers. The arrays themselves are never copied.
class Guard {
 public:
  Guard(const Queues& queues, Programs& programs);

  void fill_margins(const std::vector<GuardedArray>& arrays);
  /// Enqueues the check of one launch's arrays.
  void check_margins(std::vector<GuardedArray> arrays);
  std::int64_t unchecked_launches() const { return launches_; }
  /// Waits for those checks. Of several arrays with a stray write, it gives the one that was checked first.
  std::optional<StrayWrite> first_stray_write();

 private:
  struct Checked {
    std::weak_ptr<Block> buffer;
    GuardedArgument description;
  };

  void enqueue(cl::Kernel& kernel, std::span<const GuardedArray> arrays);

  const Queues& queues_;
  cl::Kernel fill_;
  cl::Kernel check_;
  cl::Buffer found_;
  std::uint32_t patterns_ = 0;
  std::vector<Checked> checked_;  ///< Since `found_` was read, by the numbers that it holds.
  std::int64_t launches_ = 0;
};

}  // namespace tilecl::runtime
