#pragma once

#include <tilecl/fourier.hpp>

#include "host/ops/call/builtin.hpp"

namespace tilecl::detail {

/// The call's argument `norm`.
FftNorm fft_norm_of(const Call& call);

}  // namespace tilecl::detail
