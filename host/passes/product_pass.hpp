#pragma once

#include "host/codegen/item_functions.hpp"
#include "host/passes/box_pass.hpp"
#include "host/passes/product_plan.hpp"

// The driver's product pass. Call it under the engine's lock.

namespace tilecl::detail {

/// The element-wise code on a product's operands and on its result.
struct FusedProductCode {
  FusedCode left{};
  FusedCode right{};
  FusedCode result{};
};

/// One product of blocks. Each operand is contiguous along its rows or its columns, and the result is dense.
struct BlockProduct {
  ProductSize size;
  Binding left;
  Binding right;
  Binding result;
  bool adds = false;            ///< Earlier blocks have left a sum in the result.
  bool is_on_diagonal = false;  ///< Its rows of the whole result are the same as its columns.
  FusedProductCode fused{};
};

/// Whether BLAS could take matrices that lie so. There are three axes.
bool is_matrix_layout(const Layout& layout, const Shape& shape);
bool is_matrix_view(const Array& x);

using Multiply = std::function<void(runtime::Device&, const BlockProduct&)>;

/// Both arrays have three axes, the same first extent, the same type and some items.
Array multiply_blocks(const Array& left, const Array& right, const Multiply& multiply);

}  // namespace tilecl::detail
