#pragma once

#include "host/ops/linalg/matrix.hpp"

namespace tilecl::detail {

/// On CLBlast where that pays and has passed its check, else on tilecl's own kernels.
void multiply(runtime::Device& device, const Product& product);

/// The product in new matrices in C order. If it has few results, their long sums are shared out.
Matrix deep_product(runtime::Device& device, const Matrix& left, const Matrix& right);

}  // namespace tilecl::detail
