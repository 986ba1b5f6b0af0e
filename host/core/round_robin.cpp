#include "host/core/round_robin.hpp"

namespace tilecl::detail {

std::size_t WeightedRoundRobin::owner(std::int64_t turn) {
  constexpr std::int64_t period = 1 << 16;
  turn %= period;
  while (std::ssize(owners_) <= turn) {
    std::size_t best = 0;
    for (std::size_t device = 1; device < rates_.size(); ++device) {
      if ((taken_[device] + 1) * rates_[best] < (taken_[best] + 1) * rates_[device]) best = device;
    }
    ++taken_[best];
    owners_.push_back(static_cast<std::uint16_t>(best));
  }
  return owners_[turn];
}

}  // namespace tilecl::detail
