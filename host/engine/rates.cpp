#include "host/engine/rates.hpp"

#include <algorithm>

#include "host/engine/tuning.hpp"

namespace tilecl::detail {

double rate_of(const runtime::Description& device, const runtime::Tuning& tuning, bool streams) {
  const std::int64_t resident = tuning[tunables::unit_rate] * static_cast<std::int64_t>(device.compute_units);
  return static_cast<double>(streams && tuning[tunables::link_rate] > 0
                                 ? std::min(resident, tuning[tunables::link_rate])
                                 : resident);
}

std::vector<double> rates_of(const std::vector<std::unique_ptr<runtime::Device>>& devices, bool streams) {
  std::vector<double> rates;
  rates.reserve(devices.size());
  for (const auto& device : devices)
    rates.push_back(rate_of(device->description(), device->tuning(), streams));
  return rates;
}

}  // namespace tilecl::detail
