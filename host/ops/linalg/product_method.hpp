#pragma once

#include "host/ops/linalg/warp_plan.hpp"

namespace tilecl::detail {

/// How the device's matrix units would multiply real matrices of this type, if its tuning says that they
/// gain, and they have passed their check.
std::optional<ProductMethod> method_on_units(runtime::Device& device, const ProductSize& size, DType dtype,
                                             ProductPrecision precision);

}  // namespace tilecl::detail
