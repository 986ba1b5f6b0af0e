#pragma once

#include "host/passes/product_pass.hpp"

// A product in one block, with the element-wise code around it in the same kernel. Call these under the
// engine's lock.

namespace tilecl::detail {

/// The device that can take all of such a product at once. It is null if there are several, or ranks.
runtime::Device* device_for_whole(Engine& engine, const ProductSize& size, DType dtype);

/// What becomes of a product's sums.
struct ProductEnd {
  DType dtype;                           ///< Of the items that are stored.
  const Expression* epilogue = nullptr;  ///< Of three axes.
  std::size_t own_input = 0;
};

/// Whether the product can store its items through this code, which has to suit fused code.
bool can_end_with(const Engine& engine, const Expression& epilogue);

/// As multiply_blocks(), if device_for_whole() gives a device. Where that pays, the code of a lazy operand is
/// fused. With `is_symmetric`, the left one is the transpose of the right.
Array multiply_whole(const Array& left, const Array& right, bool is_symmetric, const ProductEnd& end,
                     const Multiply& multiply);

}  // namespace tilecl::detail
