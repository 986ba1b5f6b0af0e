#pragma once

#include "host/ops/linalg/matrix.hpp"

namespace tilecl::detail {

/// On CLBlast where that pays and has passed its check, else on tilecl's own kernels.
void multiply(runtime::Device& device, const Product& product);

}  // namespace tilecl::detail
