#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "runtime/device/description.hpp"

namespace tilecl::runtime {

using Notify = std::function<void(const std::string&)>;
/// Gives the device's defect, or nothing.
using DeviceTrial = std::function<std::string(const Description&)>;

/// The devices that a setting such as "gpu", "0,2", "radeon" or "all" names, the strongest first.
/// An empty setting, a type or a name gives the strongest card that fits it, under the best driver that does.
/// Where one device is asked for and several of a kind fit, processes take them by their `turn`.
std::vector<Description> choose(const std::vector<Description>& devices, std::string_view setting,
                                std::size_t turn = 0);

/// The same, but a chosen device gets the defect that `trial` finds, if any, and the choice is then made
/// again. There is no trial where all devices are alike, as it could change nothing.
std::vector<Description> choose_working(std::vector<Description>& devices, std::string_view setting,
                                        std::size_t turn, const DeviceTrial& trial, const Notify& notify);

/// Gives every device the defect that `trial` finds, unless they are all alike.
void try_all(std::vector<Description>& devices, const DeviceTrial& trial);

/// Each usable card once, under its best driver or the one that the setting names. The others get a notice.
std::vector<Description> listed(const std::vector<Description>& devices, std::string_view setting,
                                const Notify& notify);

/// Says why a device with a defect is not used.
std::string left_out_text(const Description& device);

}  // namespace tilecl::runtime
