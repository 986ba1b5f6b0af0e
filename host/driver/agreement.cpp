#include "host/driver/agreement.hpp"

#include <algorithm>

#include "host/driver/communicator.hpp"

namespace tilecl::detail {

std::int64_t least_on_devices(Engine& engine, const DeviceMeasure& measure) {
  std::int64_t least = INT64_MAX;
  for (const auto& device : engine.devices()) least = std::min(least, measure(*device));
  return least_of_ranks(engine, least);
}

std::int64_t on_strongest_device(Engine& engine, const DeviceMeasure& measure) {
  return least_of_ranks(engine, measure(*engine.devices().front()));
}

std::int64_t least_found(Engine& engine, std::int64_t found) { return least_of_ranks(engine, found); }

}  // namespace tilecl::detail
