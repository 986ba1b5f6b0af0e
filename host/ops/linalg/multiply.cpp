#include "host/ops/linalg/multiply.hpp"

#include <algorithm>

#include "host/codegen/vendor_paths.hpp"
#include "host/ops/linalg/algebra_kernel.hpp"
#include "host/ops/linalg/clblast_adapter.hpp"
#include "host/ops/linalg/product_kernel.hpp"
#include "host/ops/linalg/product_method.hpp"
#include "host/ops/linalg/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// Below this, a product does not fill the device with CLBlast's tiles, nor pay for building its kernels.
bool suits_clblast(const runtime::Device& device, const ProductSize& size, DType dtype) {
  const std::int64_t side = device.tuning()[tunables::clblast_side];
  return side > 0 && is_inexact(dtype) && std::min(size.rows, size.columns) >= side / 2 &&
         size.depth >= side / 4 && size.rows * size.columns >= side * side;
}

/// Tiles are thin only across, so a product of few rows is transposed.
bool is_flat(const ProductSize& size) { return size.rows <= 32 && size.rows < size.columns; }

std::optional<WarpPlan> warp_plan(runtime::Device& device, ProductSize size, DType dtype,
                                  ProductPrecision precision) {
  constexpr std::int64_t shortest_sum = 8;
  if (kind_of(dtype) != Kind::real || size.depth < shortest_sum) return std::nullopt;
  if (is_flat(size)) std::swap(size.rows, size.columns);
  if (const std::optional<ProductMethod> method = method_on_units(device, size, dtype, precision)) {
    if (std::optional<WarpPlan> plan = plan_warps(device, *method, size)) return plan;
  }
  if (device.tuning()[tunables::prefetch_side] == 0) return std::nullopt;
  return plan_warps(device, {.operand = widened_half(dtype)}, size);
}

bool goes_before_clblast(const runtime::Device& device, const WarpPlan& plan) {
  return plan.method.slices > 0 || is_half(plan.method.operand) ||
         device.tuning()[tunables::prefetch_first] != 0;
}

bool has_contiguous_lines(const Matrix& matrix) { return matrix.column_step == 1 || matrix.row_step == 1; }

void multiply_in_waves(runtime::Device& device, const WarpPlan& plan, const Product& product) {
  const std::int64_t rows = product.result.rows;
  const std::int64_t first =
      product.is_symmetric
          ? rows
          : rows_in_full_waves(plan, product.size(),
                               static_cast<std::int64_t>(device.description().compute_units));
  // The rest keeps the method, whatever its size.
  const Product rest = product.rows_from(first, rows - first);
  ProductSize padded = rest.size();
  padded.rows = std::max(padded.rows, plan.rows / 2);
  const std::optional<WarpPlan> smaller =
      first < rows ? plan_warps(device, plan.method, padded) : std::nullopt;
  if (!smaller) return multiply_in_warps(device, plan, product);
  multiply_in_warps(device, plan, product.rows_from(0, first));
  multiply_in_warps(device, *smaller, rest);
}

}  // namespace

bool takes_fused_code(runtime::Device& device, const ProductSize& size, DType dtype,
                      ProductPrecision precision) {
  const std::optional<WarpPlan> plan = warp_plan(device, size, dtype, precision);
  return plan && (goes_before_clblast(device, *plan) || !suits_clblast(device, size, dtype));
}

void multiply(runtime::Device& device, const Product& product) {
  if (product.cost() == 0) return;
  // The kernels store rows.
  if (product.result.row_step == 1 && product.result.column_step > 1)
    return multiply(device, product.transposed());
  const ProductSize size = product.size();
  const DType dtype = product.left.dtype;
  const std::optional<WarpPlan> plan =
      has_contiguous_lines(product.left) && has_contiguous_lines(product.right)
          ? warp_plan(device, size, dtype, product.precision)
          : std::nullopt;
  if (!(plan && goes_before_clblast(device, *plan)) && suits_clblast(device, size, dtype) &&
      multiply_on_clblast(device, product))
    return;
  if (!plan) return multiply_in_register_blocks(device, product);
  multiply_in_waves(device, *plan, is_flat(size) ? product.transposed() : product);
}

Matrix deep_product(runtime::Device& device, const Matrix& left, const Matrix& right) {
  constexpr std::int64_t shortest_sum = 128;
  constexpr std::int64_t most_parts = 1024;
  constexpr std::int64_t enough_results = std::int64_t{1} << 21;
  Matrix result = Matrix::scratch(device, left.dtype, left.count, left.rows, right.columns);
  const std::int64_t size = result.rows * result.columns;
  const auto room = static_cast<std::int64_t>(std::min(device.limits().alloc, device.limits().memory / 16) /
                                              size_of(left.dtype));
  const std::int64_t wanted =
      std::min({left.columns / shortest_sum, std::min(enough_results, room) / size, most_parts});
  if (left.count > 1 || wanted < 2) {
    multiply(device, {left, right, result});
    return result;
  }
  // Parts of such a length keep the alignment of packs.
  const std::int64_t shortest = round_up(left.columns / wanted, 16);
  std::int64_t length = shortest;
  // A rest would take a launch of its own.
  for (std::int64_t longer = 2 * shortest; longer >= shortest; longer -= 16) {
    if (left.columns % longer == 0) length = longer;
  }
  const std::int64_t count = left.columns / length;
  const auto in_parts = [&](const Matrix& whole) {
    Matrix parts = whole.rows_from(0, length);
    parts.count = count;
    parts.matrix_step = length * whole.row_step;
    return parts;
  };
  const Matrix sums = Matrix::scratch(device, left.dtype, count, result.rows, result.columns);
  multiply(device, {in_parts(left.transposed()).transposed(), in_parts(right), sums});
  const std::int64_t rest = left.columns - count * length;
  multiply(device, {left.columns_from(count * length, rest), right.rows_from(count * length, rest),
                    sums.only(0), Update::add});
  AlgebraKernel(device, "linalg/sum_parts", left.dtype,
                group_size(device, device.tuning()[tunables::product_group]))
      .launch_each(size, {Uint(size), Uint(count), sums.buffer, result.buffer},
                   static_cast<double>(8 * size * count));
  return result;
}

}  // namespace tilecl::detail
