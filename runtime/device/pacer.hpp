#pragma once

#include <cstdint>

#include "runtime/device/description.hpp"

namespace tilecl::runtime {

/// What has been learnt of a kernel's speed.
struct Pace {
  double seconds_per_cost = 0;  ///< 0 until it has been timed.
  int samples = 0;
};

/// Decides how many groups one enqueue takes, so that it stays within launch_ms. It starts from the device's
/// nominal speed, and corrects that by timing the first enqueues of a kernel that turns out to need cutting.
class Pacer {
 public:
  struct Step {
    std::uint64_t groups = 0;
    double seconds = 0;  ///< As expected.
    bool wants_timing = false;
  };

  explicit Pacer(const Description& device);

  /// The time that one enqueue should take: half the limit, since estimates err.
  double slice() const { return slice_; }

  /// `cost` is of one group, roughly in instructions. A step takes a multiple of `fewest` groups, or the
  /// rest.
  Step next(const Pace& pace, double cost, std::uint64_t groups_left, std::uint64_t fewest) const;
  static void learn(Pace& pace, double cost, std::uint64_t groups, double seconds);

 private:
  double slice_;
  double nominal_seconds_per_cost_;
};

}  // namespace tilecl::runtime
