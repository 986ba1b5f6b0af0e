#pragma once

#include <cstdint>
#include <queue>
#include <vector>

namespace tilecl::detail {

/// Deals turns out to devices in proportion to their rates. Arrays use their chunks' numbers as turns, so
/// that a chunk stays with its device from one operation to the next.
class WeightedRoundRobin {
 public:
  explicit WeightedRoundRobin(const std::vector<double>& rates);

  /// Each turn goes to the device that would then finish first, so a slow one gets only what it can make
  /// good.
  std::size_t owner(std::int64_t turn);
  /// Those of the first `count` turns that the device gets.
  std::vector<std::int64_t> turns_of(std::size_t device, std::int64_t count);

 private:
  /// A device with the turns that it would have after the next one.
  struct Bid {
    double turns;
    double rate;
    std::uint32_t device;

    bool operator<(const Bid& other) const;
  };

  void deal_until(std::int64_t count);

  std::priority_queue<Bid> bids_;
  std::vector<std::uint32_t> owners_;
  std::vector<std::vector<std::uint32_t>> turns_;  ///< For each device.
};

}  // namespace tilecl::detail
