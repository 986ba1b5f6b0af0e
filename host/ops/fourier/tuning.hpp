#pragma once

#include "runtime/device/tuning.hpp"

namespace tilecl::tunables {

/// With 1, clFFT is tried before VkFFT.
inline const Tunable clfft_first{"clfft_first", {0, 1}, {.gpu = 0, .cpu = 0}};

}  // namespace tilecl::tunables
