#pragma once

#include <optional>

#include "runtime/launch/split_piece.hpp"
#include "runtime/program/programs.hpp"

namespace tilecl::runtime {

/// One of a user's kernels on one device, in its plain build and in those for split ranges.
class UserKernel {
 public:
  struct Plan {
    Range range;  ///< With its local size.
    bool is_split = false;
    bool has_large_groups = false;  ///< They need a build of their own.
  };

  UserKernel(Programs& programs, const Description& device, UserSource source, std::string name);

  const std::string& name() const { return name_; }
  const KernelNeeds& needs() const { return needs_; }
  /// Refuses a launch that the device cannot run.
  const Plan& plan(const Range& range, const Arguments& arguments);

  /// For the last plan, if it is not split.
  BoundKernel& whole();
  /// For the pieces of the last plan that have that form.
  BoundKernel& split(const SplitForm& form);

  bool has_run = false;
  /// Whether that was the range of its last launch.
  bool has_run_over(const Range& range) const { return has_run && planned_for_ == range; }

 private:
  /// From that variant of the source's text, for the last plan.
  BoundKernel build(std::string text);

  Programs& programs_;
  const Description& device_;
  UserSource source_;
  std::string name_;
  KernelNeeds needs_;
  std::optional<Range> planned_for_;
  Plan plan_;
  std::array<BoundKernel, 2> whole_;  ///< For usual groups, and for large ones.
  /// By all that their text depends on.
  std::map<std::pair<bool, SplitForm>, BoundKernel> split_;
};

}  // namespace tilecl::runtime
