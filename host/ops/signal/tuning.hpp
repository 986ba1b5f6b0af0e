#pragma once

#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

inline const Tunable recurrence_group{"recurrence_group", {1, 1024}, {.gpu = 128, .cpu = 1}};
/// The fewest samples that a work-item of a recursive filter takes.
inline const Tunable recurrence_run{"recurrence_run", {16, 1 << 16}, {.gpu = 256, .cpu = 8192}};

}  // namespace tilecl::tunables
