#pragma once

#include "host/ops/linalg/matrix.hpp"

namespace tilecl::detail {

/// Does nothing and returns false if the limits rule CLBlast out, or if no set of parameters gives right
/// products on the device. Each matrix is contiguous along one axis, a conjugate one along the other axis
/// than the result.
bool multiply_on_clblast(runtime::Device& device, const Product& product);

}  // namespace tilecl::detail
