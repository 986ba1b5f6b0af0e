#pragma once

#include <string>

#include "runtime/device/description.hpp"

// Plans the launch of a user's kernel. These are pure functions.
namespace tilecl::runtime {

/// The work-items of a launch.
struct Range {
  std::size_t axes = 1;
  Triple global{1, 1, 1};
  Triple local{};  ///< All 0 leaves it to tilecl.
  Triple offset{};
  bool may_split = true;
  bool shares_variables = false;  ///< With launches over other ranges, as the blocks of one step do.

  Triple groups() const { return {global[0] / local[0], global[1] / local[1], global[2] / local[2]}; }
  std::uint64_t group_items() const { return local[0] * local[1] * local[2]; }
  bool operator==(const Range&) const = default;
};

/// What a compiled kernel asks of a launch.
struct KernelNeeds {
  Triple required_local{};  ///< Its reqd_work_group_size, or all 0.
  std::uint64_t most_items = 1;
  std::uint64_t local_bytes = 0;
};

/// Refuses a `local` that does not divide `global`.
void check_divides(const Range& range);
/// The range with its `local` checked or chosen. The choice does not depend on whether it is split.
Range with_local(Range range, const KernelNeeds& kernel, const Description& device);

/// The limit that keeps a range from running as one enqueue, or nothing.
std::string passed_limit(const Range& range, const Limits& limits);

/// An enqueue's global offset carries the number of its first group within a window of this many.
inline constexpr std::uint64_t window_groups = std::uint64_t{1} << 30;

}  // namespace tilecl::runtime
