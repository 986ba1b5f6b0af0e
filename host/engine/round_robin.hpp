#pragma once

#include <cstdint>
#include <vector>

#include "runtime/device.hpp"

namespace tilecl::detail {

/// The device's rate by its tuning record; data that `streams` comes over its link.
double rate_of(const runtime::Description& device, const runtime::Tuning& tuning, bool streams);

std::vector<double> rates_of(const std::vector<std::unique_ptr<runtime::Device>>& devices, bool streams);

/// Deals turns out to devices in proportion to their rates. Arrays use their chunks' numbers as turns, so
/// that a chunk stays with its device from one operation to the next.
class Shares {
 public:
  explicit Shares(std::vector<double> rates) : rates_(std::move(rates)), taken_(rates_.size()) {}

  /// Each turn goes to the device that would then finish first, so a slow one gets only what it can make
  /// good.
  std::size_t owner(std::int64_t turn);

 private:
  std::vector<double> rates_;
  std::vector<double> taken_;
  std::vector<std::uint16_t> owners_;
};

}  // namespace tilecl::detail
