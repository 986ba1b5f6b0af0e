#pragma once

#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

inline const Tunable bins_group{"bins_group", {1, 1024}, {.gpu = 256, .cpu = 1, .nvidia = 512}};
inline const Tunable bins_groups_per_unit{
    "bins_groups_per_unit", {1, 1024}, {.gpu = 6, .cpu = 4, .nvidia = 3}};
/// The local memory for a group's bins.
inline const Tunable bins_kib{"bins_kib", {1, 1024}, {.gpu = 32, .cpu = 512}};
inline const Tunable segment_groups_per_unit{"segment_groups_per_unit", {1, 1024}, {.gpu = 64, .cpu = 8}};

}  // namespace tilecl::tunables
