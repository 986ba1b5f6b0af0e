#include "runtime/device/pacer.hpp"

#include <algorithm>

namespace tilecl::runtime {

namespace {
constexpr double cycles_per_cost = 4;
/// The first sample may include the driver's own compilation, and the second is then too small to trust.
constexpr int wanted_samples = 3;
}  // namespace

Pacer::Pacer(const Description& device)
    : slice_(static_cast<double>(device.limits.launch_ms) / 2e3),
      nominal_seconds_per_cost_(cycles_per_cost / device.cycles_per_second()) {}

Pacer::Step Pacer::next(const Pace& pace, double cost, std::uint64_t groups_left,
                        std::uint64_t fewest) const {
  const double group_seconds = cost * (pace.samples > 0 ? pace.seconds_per_cost : nominal_seconds_per_cost_);
  const auto fitting = static_cast<std::uint64_t>(std::min(slice_ / group_seconds, 0x1p62));

  const std::uint64_t groups = std::min(groups_left, std::max(fitting - fitting % fewest, fewest));
  if (groups_left <= fitting) return {groups_left, group_seconds * static_cast<double>(groups_left)};
  return {groups, group_seconds * static_cast<double>(groups),
          groups < groups_left && pace.samples < wanted_samples};
}

void Pacer::learn(Pace& pace, double cost, std::uint64_t groups, double seconds) {
  pace.seconds_per_cost = seconds / (cost * static_cast<double>(groups));
  ++pace.samples;
}

}  // namespace tilecl::runtime
