#pragma once

#include "runtime/device/limits.hpp"

namespace tilecl::runtime {

/// The work-groups of one enqueue.
struct GroupBox {
  Triple first;
  Triple count;
};

/// Cuts a range of work-groups into boxes that each fit one enqueue. Together they hold every group once.
class LaunchPlan {
 public:
  LaunchPlan(const Triple& groups, std::uint64_t items_per_group, const Limits& limits);

  std::uint64_t size() const { return cuts_[0] * cuts_[1] * cuts_[2]; }
  GroupBox operator[](std::uint64_t number) const;

 private:
  Triple groups_;
  Triple step_{};
  Triple cuts_{};
};

}  // namespace tilecl::runtime
