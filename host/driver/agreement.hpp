#pragma once

#include <functional>

#include "host/engine/engine.hpp"

// A number that shapes a plan or decides a branch has to be the same wherever the work runs. These give such
// numbers to the operations, which know no devices. Call them under the engine's lock.
namespace tilecl::detail {

using DeviceMeasure = std::function<std::int64_t(const runtime::Device&)>;

/// For a bound that every device has to keep.
std::int64_t least_on_devices(Engine& engine, const DeviceMeasure& measure);
/// For a choice that affects only speed, and so follows the device that does most of the work.
std::int64_t on_strongest_device(Engine& engine, const DeviceMeasure& measure);
/// The least of all that the turns of a pass have found, given the least that was `found` here.
std::int64_t least_found(Engine& engine, std::int64_t found);

}  // namespace tilecl::detail
