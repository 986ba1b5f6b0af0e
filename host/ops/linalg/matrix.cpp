#include "host/ops/linalg/matrix.hpp"

#include "host/ops/linalg/algebra_kernel.hpp"

namespace tilecl::detail {

double Product::cost() const {
  return multiply_add_cost(result.dtype) * static_cast<double>(result.count * result.rows * result.columns) *
         static_cast<double>(left.columns);
}

std::int64_t Product::bytes() const {
  return result.count * (result.rows * result.columns + (result.rows + result.columns) * left.columns) *
         item_bytes(result.dtype);
}

}  // namespace tilecl::detail
