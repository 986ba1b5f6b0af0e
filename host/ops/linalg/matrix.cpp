#include "host/ops/linalg/matrix.hpp"

#include "host/ops/linalg/algebra_kernel.hpp"

namespace tilecl::detail {

Product Product::transposed() const {
  return {right.transposed(),
          left.transposed(),
          result.transposed(),
          update,
          precision,
          is_symmetric,
          {fused.right.transposed(), fused.left.transposed(), fused.result.transposed()}};
}

Product Product::rows_from(std::int64_t first, std::int64_t height) const {
  return {left.rows_from(first, height),
          right,
          result.rows_from(first, height),
          update,
          precision,
          false,
          {fused.left.rows_from(first), fused.right, fused.result.rows_from(first)}};
}

double Product::cost() const {
  return multiply_add_cost(left.dtype) * static_cast<double>(result.count * result.rows * result.columns) *
         static_cast<double>(left.columns);
}

std::int64_t Product::bytes() const {
  return result.count * (result.rows * result.columns * item_bytes(result.dtype) +
                         (result.rows + result.columns) * left.columns * item_bytes(left.dtype));
}

}  // namespace tilecl::detail
