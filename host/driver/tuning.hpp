#pragma once

#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

/// The size of a group in element-wise kernels, and in others that have none of their own.
inline const Tunable map_group{"map_group", {1, 1024}, {.gpu = 256, .cpu = 1}};
/// The loads that a work-item of an element-wise kernel has in flight.
inline const Tunable map_loads{"map_loads", {1, 16}, {.gpu = 1, .cpu = 1}};
/// How often that work-item repeats its loads.
inline const Tunable map_steps{"map_steps", {1, 16384}, {.gpu = 1, .cpu = 2048}};
inline const Tunable transpose_group{"transpose_group", {1, 1024}, {.gpu = 256, .cpu = 1}};
/// The items along a side of the square that a transpose stages in local memory.
inline const Tunable transpose_side{"transpose_side", {1, 128}, {.gpu = 32, .cpu = 32, .nvidia = 64}};

}  // namespace tilecl::tunables
