#pragma once

#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

/// The launches of a job's loop for which the guard waits once. A GPU takes longer to answer than to run a
/// small kernel.
inline const Tunable guard_launches{"guard_launches", {1, 128}, {.gpu = 128, .cpu = 1}};

}  // namespace tilecl::tunables
