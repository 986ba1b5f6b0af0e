#include "host/core/round_robin.hpp"

#include <algorithm>

namespace tilecl::detail {
namespace {

/// After so many turns the owners repeat.
constexpr std::int64_t period_of_turns = 1 << 16;

}  // namespace

WeightedRoundRobin::WeightedRoundRobin(const std::vector<double>& rates) : turns_(rates.size()) {
  for (std::uint32_t device = 0; device < rates.size(); ++device) bids_.push({1, rates[device], device});
}

// The best bid finishes first, and among equals is the first device's.
bool WeightedRoundRobin::Bid::operator<(const Bid& other) const {
  return std::pair(other.turns * rate, other.device) < std::pair(turns * other.rate, device);
}

void WeightedRoundRobin::deal_until(std::int64_t count) {
  while (std::ssize(owners_) < count) {
    Bid best = bids_.top();
    bids_.pop();
    turns_[best.device].push_back(owners_.size());
    owners_.push_back(best.device);
    ++best.turns;
    bids_.push(best);
  }
}

std::size_t WeightedRoundRobin::owner(std::int64_t turn) {
  turn %= period_of_turns;
  deal_until(turn + 1);
  return owners_[turn];
}

std::vector<std::int64_t> WeightedRoundRobin::turns_of(std::size_t device, std::int64_t count) {
  deal_until(std::min(count, period_of_turns));
  std::vector<std::int64_t> turns;
  for (std::int64_t start = 0; start < count; start += period_of_turns) {
    for (const std::uint32_t turn : turns_[device]) {
      if (start + turn >= count) break;
      turns.push_back(start + turn);
    }
  }
  return turns;
}

}  // namespace tilecl::detail
