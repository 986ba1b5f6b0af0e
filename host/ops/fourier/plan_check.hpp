#pragma once

#include "host/engine/engine.hpp"
#include "host/ops/fourier/plan.hpp"

namespace tilecl::detail {

/// Whether the plan gives every item of a known transform, and leaves its input as it was. The device has to
/// be pinned.
bool transforms_rightly(const std::shared_ptr<Engine>& engine, runtime::Device& device, const FftShape& shape,
                        FftPlan& plan);

}  // namespace tilecl::detail
