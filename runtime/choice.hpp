#pragma once

#include <string_view>
#include <vector>

#include "runtime/description.hpp"

namespace tilecl::runtime {

/// The devices that a setting such as "gpu", "0,2", "radeon" or "all" names, the strongest first.
/// An empty setting, a type or a name gives the strongest device that fits it.
/// Where one device is asked for and several of a kind fit, processes take them by their `turn`.
std::vector<Description> choose(std::vector<Description> devices, std::string_view setting,
                                std::size_t turn = 0);

}  // namespace tilecl::runtime
