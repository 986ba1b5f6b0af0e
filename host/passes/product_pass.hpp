#pragma once

#include "host/passes/box_pass.hpp"
#include "host/passes/product_plan.hpp"

// The driver's product pass. Call it under the engine's lock.

namespace tilecl::detail {

/// One product of blocks. Each operand is contiguous along its rows or its columns, and the result is dense.
struct BlockProduct {
  ProductSize size;
  Binding left;
  Binding right;
  Binding result;
  bool adds = false;  ///< Earlier blocks have left a sum in the result.
};

using Multiply = std::function<void(runtime::Device&, const BlockProduct&)>;

/// Both arrays have three axes, the same first extent, the same type and some items.
Array multiply_blocks(const Array& left, const Array& right, const Multiply& multiply);

}  // namespace tilecl::detail
