#pragma once

#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

/// The MB/s that a compute unit keeps up. It decides a device's share of the tiles, and errs low, since a
/// slow device with too much work holds up all the others.
inline const Tunable unit_rate{
    "unit_rate", {1, 1000000}, {.gpu = 8000, .cpu = 125, .nvidia = 16000, .intel = 800, .integrated = 400}};
/// The MB/s that the link to the host carries, or 0 without one.
inline const Tunable link_rate{"link_rate", {0, 10000000}, {.gpu = 24000, .cpu = 0, .integrated = 0}};

}  // namespace tilecl::tunables
