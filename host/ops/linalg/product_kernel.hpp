#pragma once

#include "host/ops/linalg/warp_plan.hpp"

// Launches of kernels/linalg/multiply.cl.
namespace tilecl::detail {

/// Each operand has to be contiguous along one of its axes.
void multiply_in_warps(runtime::Device& device, const WarpPlan& plan, const Product& product);

/// For any device and type but the halves. It takes no fused code.
void multiply_in_register_blocks(runtime::Device& device, const Product& product);

}  // namespace tilecl::detail
