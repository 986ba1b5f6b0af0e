#pragma once

#include "host/ops/linalg/matrix.hpp"

namespace tilecl::detail {

/// On CLBlast where that pays and has passed its check, else on tilecl's own kernels.
void multiply(runtime::Device& device, const Product& product);

/// Whether multiply() runs such a product in a kernel that takes fused code. Only that one takes halves.
bool takes_fused_code(runtime::Device& device, const ProductSize& size, DType dtype,
                      ProductPrecision precision);

/// The product in new matrices in C order. If it has few results, their long sums are shared out.
Matrix deep_product(runtime::Device& device, const Matrix& left, const Matrix& right);

}  // namespace tilecl::detail
