#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "runtime/device/description.hpp"

// The records that `tilecl tune` leaves; docs/devices.md gives their format.

namespace tilecl::runtime {

/// It follows the platform and the device's name. Empty if there is no cache folder.
std::filesystem::path tuning_path(const Description& device);

/// The device's record as a setting, or nothing. One that cannot be used adds to `problems`.
std::string stored_tuning(const Description& device, std::vector<std::string>& problems);

std::string tuning_record(const Description& device, const std::map<std::string, std::int64_t>& values);

}  // namespace tilecl::runtime
