#pragma once

#include "host/ops/linalg/matrix.hpp"
#include "host/ops/linalg/matrix_units.hpp"
#include "host/passes/product_plan.hpp"

// How kernels/linalg/product/warps.cl cuts up a product.
namespace tilecl::detail {

/// The arithmetic of a product.
struct ProductMethod {
  Units units = Units::plain;
  DType operand = DType::float32;  ///< The type that is multiplied, or cut into slices.
  int slices = 0;

  /// The size of an item in local memory.
  std::int64_t staged_bytes() const { return slices > 0 ? 2 : item_bytes(operand); }
};

struct WarpPlan {
  ProductMethod method;
  std::int64_t rows;  ///< These three are of a tile.
  std::int64_t columns;
  std::int64_t depth;
  std::int64_t warp_rows;
  std::int64_t warp_columns;
  std::int64_t stages = 2;  ///< More are fed by asynchronous copies.

  UnitShape unit() const { return shape_of(method.units, item_bytes(method.operand)); }
  std::int64_t group() const { return rows / warp_rows * (columns / warp_columns) * unit().warp_size; }
  std::int64_t tiles(const ProductSize& size) const;
  /// For operands that cannot be copied as they are.
  WarpPlan through_registers() const;
  /// The same tiles in plain arithmetic.
  WarpPlan for_flagged_tiles() const;
};

/// The largest tiles that keep the device busy, if any suit it and the size. The choice depends on no layout
/// and no fused code, so neither do the result's bits. There are no fewer rows than columns if those are few.
std::optional<WarpPlan> plan_warps(runtime::Device& device, const ProductMethod& method,
                                   const ProductSize& size);

/// If a long product's last wave of groups would leave most compute units idle, this gives the rows that fill
/// the earlier waves, and otherwise all. The rest is then cut into smaller tiles.
std::int64_t rows_in_full_waves(const WarpPlan& plan, const ProductSize& size, std::int64_t compute_units);

}  // namespace tilecl::detail
