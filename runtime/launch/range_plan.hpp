#pragma once

#include <string>

#include "runtime/base/arithmetic.hpp"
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
  bool may_be_uneven = false;     ///< Its program's language lets the last groups be smaller.

  Triple groups() const {
    return {divide_up(global[0], local[0]), divide_up(global[1], local[1]), divide_up(global[2], local[2])};
  }
  std::uint64_t group_items() const { return local[0] * local[1] * local[2]; }
  bool operator==(const Range&) const = default;
};

/// What a compiled kernel asks of a launch.
struct KernelNeeds {
  Triple required_local{};  ///< Its reqd_work_group_size, or all 0.
  std::uint64_t most_items = 1;
  std::uint64_t local_bytes = 0;
};

/// Refuses a `local` that does not divide `global`, unless the device and the program both allow that.
void check_divides(const Range& range, const Description& device);
/// The range with its `local` checked or chosen. The choice does not depend on whether it is split.
Range with_local(Range range, const KernelNeeds& kernel, const Description& device);

/// The limit that keeps a range from running as one enqueue, or nothing.
std::string passed_limit(const Range& range, const Limits& limits);

}  // namespace tilecl::runtime
