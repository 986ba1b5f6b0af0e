#pragma once

#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

/// The bytes in a pack of the widest operand.
inline const Tunable pack_bytes{"pack_bytes", {1, 64}, {.gpu = 16, .cpu = 64}};
/// With 1, packs are vector loads, and are used only where all are aligned.
inline const Tunable aligned_packs{"aligned_packs", {0, 1}, {.gpu = 1, .cpu = 0}};
/// This replaces map_loads and fold_loads when a pack is one item.
inline const Tunable single_loads{"single_loads", {1, 16}, {.gpu = 8, .cpu = 1}};
/// The width to use on AMD's and Intel's drivers, where they offer it.
inline const Tunable sub_group{"sub_group", {1, 32}, {.gpu = 1, .cpu = 1, .amd = 32, .intel = 16}};
/// With 1, scans and radix sorts use decoupled look-back, which needs groups that keep running once started.
inline const Tunable look_back{"look_back", {0, 1}, {.gpu = 0, .cpu = 0, .nvidia = 1}};
/// How long a group waits before it polls the groups before it.
inline const Tunable look_back_ns{"look_back_ns", {0, 100000}, {.gpu = 0, .cpu = 0, .nvidia = 2600}};

}  // namespace tilecl::tunables
