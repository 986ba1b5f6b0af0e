#pragma once

#include <cstdint>
#include <vector>

#include "runtime/device.hpp"

namespace tilecl::detail {

/// The device's rate by its tuning record; data that `streams` comes over its link.
double rate_of(const runtime::Description& device, const runtime::Tuning& tuning, bool streams);

std::vector<double> rates_of(const std::vector<std::unique_ptr<runtime::Device>>& devices, bool streams);

}  // namespace tilecl::detail
