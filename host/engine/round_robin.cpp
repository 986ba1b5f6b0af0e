#include "host/engine/round_robin.hpp"

#include <algorithm>

namespace tilecl::detail {

double rate_of(const runtime::Description& device, const runtime::Tuning& tuning, bool streams) {
  const std::int64_t resident = tuning.unit_rate * static_cast<std::int64_t>(device.compute_units);
  return static_cast<double>(streams && tuning.link_rate > 0 ? std::min(resident, tuning.link_rate)
                                                             : resident);
}

std::vector<double> rates_of(const std::vector<std::unique_ptr<runtime::Device>>& devices, bool streams) {
  std::vector<double> rates;
  rates.reserve(devices.size());
  for (const auto& device : devices)
    rates.push_back(rate_of(device->description(), device->tuning(), streams));
  return rates;
}

std::size_t Shares::owner(std::int64_t turn) {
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
