#include "host/ops/linalg/product_kernel.hpp"

#include <algorithm>

#include "host/codegen/tuning.hpp"
#include "host/codegen/vendor_paths.hpp"
#include "host/ops/linalg/algebra_kernel.hpp"
#include "host/ops/linalg/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// Signed overflow is undefined in OpenCL C, and the unsigned type gives the same bits.
DType wrapping(DType dtype) { return is_inexact(dtype) ? dtype : unsigned_type(item_bytes(dtype)); }

/// What the kernel's forms have in common.
struct ProductLaunch {
  std::int64_t group;
  std::int64_t rows;  ///< These three are of a tile.
  std::int64_t columns;
  std::int64_t depth;
  DType operand;
  std::vector<Define> defines;
  runtime::Buffer redo{};
  bool only_flagged = false;
  double speed = 1;  ///< Against plain arithmetic.
};

void launch(runtime::Device& device, const Product& product, ProductLaunch how) {
  const Matrix& result = product.result;
  const bool is_real = is_inexact(how.operand);
  const DType item = is_real ? product.left.dtype : how.operand;
  const DType sum = widened_half(how.operand);
  const std::array<ItemFunction, 3> functions{
      {{"left_value", item, how.operand, &product.fused.left},
       {"right_value", item, how.operand, &product.fused.right},
       {"result_value", sum, is_real ? result.dtype : sum, &product.fused.result}}};
  how.defines.insert(how.defines.end(), {{"ROWS", how.rows},
                                         {"COLUMNS", how.columns},
                                         {"DEPTH", how.depth},
                                         {"IS_SYMMETRIC", product.is_symmetric ? 1 : 0},
                                         {"ONLY_FLAGGED", how.only_flagged ? 1 : 0}});
  const AlgebraKernel kernel(device, "linalg/multiply", sum, how.group, std::move(how.defines), functions);
  const Arguments arguments = product.left.arguments() + product.right.arguments() + result.arguments() +
                              Arguments{Uint(result.rows), Uint(result.columns), Uint(product.left.columns),
                                        Uint(product.update), how.redo} +
                              fused_arguments(functions);
  kernel.launch(result.count * divide_up(result.rows, how.rows) * divide_up(result.columns, how.columns),
                arguments, product.cost() / how.speed, how.only_flagged ? 0 : product.bytes());
}

/// Whether its rows are contiguous, and consist of aligned packs of that many items.
bool has_packed_rows(const Matrix& matrix, std::int64_t lanes) {
  return matrix.column_step == 1 &&
         std::ranges::all_of(std::array{matrix.offset, matrix.count > 1 ? matrix.matrix_step : 0,
                                        matrix.row_step, matrix.columns},
                             [&](std::int64_t number) { return number % lanes == 0; });
}

/// How a group loads its panels of one operand.
struct Loading {
  Loading(const WarpPlan& plan, const Matrix& matrix, std::int64_t side) {
    const std::int64_t pack = 16 / item_bytes(matrix.dtype);
    is_aligned = side * plan.depth >= pack * plan.group() &&
                 has_packed_rows(matrix.column_step == 1 ? matrix : matrix.transposed(), pack);
    // Local memory is written in whole words.
    lanes = is_aligned ? pack : plan.method.staged_bytes() == 2 ? 2 : 1;
  }

  bool is_aligned;
  std::int64_t lanes;
};

bool can_be_copied(const WarpPlan& plan, const Product& product) {
  return product.fused.left.expression == nullptr && product.fused.right.expression == nullptr &&
         Loading(plan, product.left, plan.rows).is_aligned &&
         Loading(plan, product.right, plan.columns).is_aligned;
}

ProductLaunch warp_launch(const WarpPlan& plan, const Product& product) {
  const ProductMethod& method = plan.method;
  const UnitShape unit = plan.unit();
  const Loading left(plan, product.left, plan.rows);
  const Loading right(plan, product.right, plan.columns);
  const auto flag = [](bool truth) { return truth ? 1 : 0; };
  return {
      .group = plan.group(),
      .rows = plan.rows,
      .columns = plan.columns,
      .depth = plan.depth,
      .operand = method.operand,
      .defines = {{"IN_WARPS", 1},
                  {"UNITS", static_cast<int>(method.units)},
                  {"IS_FLOAT16", flag(method.operand == DType::float16)},
                  {"SLICES", method.slices},

                  {"STAGES", plan.stages},
                  {"BLOCKS_DOWN", plan.warp_rows / unit.rows},
                  {"BLOCKS_ACROSS", plan.warp_columns / unit.columns},
                  {"LEFT_ALONG_TERMS", flag(product.left.column_step == 1)},
                  {"RIGHT_ALONG_TERMS", flag(product.right.column_step != 1)},
                  {"LEFT_LANES", left.lanes},
                  {"RIGHT_LANES", right.lanes},
                  {"LEFT_IS_ALIGNED", flag(left.is_aligned)},
                  {"RIGHT_IS_ALIGNED", flag(right.is_aligned)},
                  {"LEFT_IS_FUSED", flag(product.fused.left.expression != nullptr)},
                  {"RIGHT_IS_FUSED", flag(product.fused.right.expression != nullptr)},
                  {"STORES_RUNS", flag(!product.is_symmetric && has_packed_rows(product.result, unit.run))}},
      .speed = method.units == Units::plain || method.slices == 3 ? 1.0 : 4.0};
}

}  // namespace

void multiply_in_warps(runtime::Device& device, const WarpPlan& plan, const Product& product) {
  ProductLaunch first = warp_launch(can_be_copied(plan, product) ? plan : plan.through_registers(), product);
  if (plan.method.slices == 0) return launch(device, product, std::move(first));
  ProductLaunch second = warp_launch(plan.for_flagged_tiles(), product);
  second.redo = first.redo = device.allocate(plan.tiles(product.size()));
  second.only_flagged = true;
  launch(device, product, std::move(first));
  launch(device, product, std::move(second));
}

void multiply_in_register_blocks(runtime::Device& device, const Product& product) {
  constexpr std::int64_t small_side = 16;
  const runtime::Tuning& tuning = device.tuning();
  const Matrix& result = product.result;
  const std::int64_t bytes = item_bytes(result.dtype);
  const bool is_small = std::min(result.rows, result.columns) <= 2 * small_side;
  std::int64_t side = power_below(is_small ? small_side : tuning[tunables::product_side]);
  std::int64_t depth = power_below(is_small ? small_side : tuning[tunables::product_depth]);
  // The padding of a staged row is at most the row.
  const auto fits = [&] {
    const std::int64_t row_bytes = side * bytes + std::min(side * bytes, tuning[tunables::pack_bytes]);
    return 2 * depth * row_bytes <= static_cast<std::int64_t>(device.limits().local);
  };
  while (!fits()) (depth > 4 && 4 * depth > side ? depth : side) /= 2;

  // Scalars narrower than an int would be promoted, and could overflow.
  const std::int64_t lanes = kind_of(result.dtype) == Kind::complex
                                 ? 1
                                 : std::clamp<std::int64_t>(power_below(tuning[tunables::pack_bytes] / bytes),
                                                            2, std::min<std::int64_t>(side, 16));
  const std::int64_t packs =
      std::min(power_below(tuning[tunables::product_row_bytes] / (lanes * bytes)), side / lanes);
  const bool spreads = is_small && tuning[tunables::product_group] > 1;
  const std::int64_t rows = spreads ? 1 : std::min(power_below(tuning[tunables::product_rows]), side);
  const std::int64_t cells = side / rows * (side / (lanes * packs));
  launch(device, product,
         {.group = group_size(device, std::min(tuning[tunables::product_group], cells)),
          .rows = side,
          .columns = side,
          .depth = depth,
          .operand = wrapping(result.dtype),
          .defines = {{"IN_WARPS", 0}, {"BLOCK_ROWS", rows}, {"PACKS", packs}, {"LANES", lanes}}});
}

}  // namespace tilecl::detail
