#pragma once

#include <cstdint>
#include <vector>

namespace tilecl::detail {

/// Deals turns out to devices in proportion to their rates. Arrays use their chunks' numbers as turns, so
/// that a chunk stays with its device from one operation to the next.
class WeightedRoundRobin {
 public:
  explicit WeightedRoundRobin(std::vector<double> rates) : rates_(std::move(rates)), taken_(rates_.size()) {}

  /// Each turn goes to the device that would then finish first, so a slow one gets only what it can make
  /// good.
  std::size_t owner(std::int64_t turn);

 private:
  std::vector<double> rates_;
  std::vector<double> taken_;
  std::vector<std::uint16_t> owners_;
};

}  // namespace tilecl::detail
