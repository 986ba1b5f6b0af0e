#include "host/ops/linalg/multiply.hpp"

#include <algorithm>
#include <utility>

#include "host/codegen/tuning.hpp"
#include "host/codegen/vendor_paths.hpp"
#include "host/ops/linalg/algebra_kernel.hpp"
#include "host/ops/linalg/clblast_adapter.hpp"
#include "host/ops/linalg/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

/// Signed overflow is undefined in OpenCL C, and the unsigned type gives the same bits.
DType wrapping(DType dtype) { return is_inexact(dtype) ? dtype : unsigned_type(item_bytes(dtype)); }

/// Both kernels take the same arguments, and a square of results for each group.
void launch_product(const AlgebraKernel& kernel, const Product& product, std::int64_t side) {
  const Matrix& result = product.result;
  const Arguments arguments =
      product.left.arguments() + product.right.arguments() + result.arguments() +
      Arguments{Uint(result.rows), Uint(result.columns), Uint(product.left.columns), Uint(product.update)};
  kernel.launch(result.count * divide_up(result.rows, side) * divide_up(result.columns, side), arguments,
                product.cost(), product.bytes());
}

void multiply_in_tiles(runtime::Device& device, const Product& product) {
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
  const AlgebraKernel kernel(
      device, "linalg/multiply", wrapping(result.dtype),
      group_size(device, std::min(tuning[tunables::product_group], cells)),
      {{"SIDE", side}, {"DEPTH", depth}, {"ROWS", rows}, {"PACKS", packs}, {"LANES", lanes}});
  launch_product(kernel, product, side);
}

/// Whether its rows are contiguous, and consist of aligned packs of that many items.
bool has_packed_rows(const Matrix& matrix, std::int64_t lanes) {
  return matrix.column_step == 1 &&
         std::ranges::all_of(std::array{matrix.offset, matrix.count > 1 ? matrix.matrix_step : 0,
                                        matrix.row_step, matrix.columns},
                             [&](std::int64_t number) { return number % lanes == 0; });
}

bool has_packs(const Product& product, std::int64_t lanes) {
  return std::ranges::all_of(std::array{product.left, product.right}, [&](const Matrix& matrix) {
    return has_packed_rows(matrix.column_step == 1 ? matrix : matrix.transposed(), lanes);
  });
}

/// A compute unit runs two groups at a time. If a long product's last wave of them would leave most units
/// idle, this gives the rows that fill the earlier waves, and otherwise all. The rest is then cut into
/// smaller squares.
std::int64_t rows_in_full_waves(const Product& product, std::int64_t side, std::int64_t units) {
  constexpr std::int64_t long_sum = 1024;
  constexpr std::int64_t few_waves = 8;
  const Matrix& result = product.result;
  const std::int64_t across = divide_up(result.columns, side);
  const std::int64_t waves = divide_up(result.rows, side) * across / (2 * units);
  const std::int64_t full_rows = waves * 2 * units / across * side;
  const bool gains = result.count == 1 && product.left.columns >= long_sum && waves <= few_waves &&
                     full_rows > 0 && 2 * divide_up(result.rows - full_rows, side) * across <= units;
  return gains ? std::min(full_rows, result.rows) : result.rows;
}

/// Returns false if the product or the device does not suit kernels/linalg/multiply_prefetched.cl.
bool multiply_prefetched(runtime::Device& device, const Product& product) {
  constexpr std::int64_t warp_size = 32;
  constexpr std::int64_t small_side = 64;
  const runtime::Tuning& tuning = device.tuning();
  const Matrix& result = product.result;
  if (tuning[tunables::prefetch_side] == 0 || kind_of(result.dtype) != Kind::real ||
      std::min(result.rows, result.columns) <= small_side / 2 || !has_packs(product, 1))
    return false;

  const std::int64_t bytes = item_bytes(result.dtype);
  const std::int64_t lanes = 16 / bytes;
  std::int64_t side = std::max(power_below(tuning[tunables::prefetch_side]), small_side);
  const bool fills_device =
      std::min(result.rows, result.columns) >= side &&
      std::cmp_greater_equal(result.count * divide_up(result.rows, side) * divide_up(result.columns, side),
                             device.description().compute_units);
  if (!fills_device) side = small_side;
  // Each warp computes this many rows and columns of results.
  const std::int64_t rows = side / 2;
  const std::int64_t columns =
      fills_device
          ? std::clamp<std::int64_t>(power_below(tuning[tunables::prefetch_row_bytes]) / bytes, 16, side)
          : rows;
  const std::int64_t group = side / rows * (side / columns) * warp_size;
  const std::int64_t depth = std::max(
      fills_device ? power_below(tuning[tunables::prefetch_depth]) : 128 / bytes, group * lanes / side);
  if (product.left.columns < depth || std::cmp_greater(group, device.limits().group) ||
      std::cmp_greater(4 * depth * (side + 4) * bytes, device.limits().local))
    return false;

  const AlgebraKernel kernel(device, "linalg/multiply_prefetched", result.dtype, group,
                             {{"SIDE", side},
                              {"DEPTH", depth},
                              {"LANES", lanes},
                              {"LOAD_LANES", has_packs(product, lanes) ? lanes : 1},
                              {"BLOCKS_DOWN", rows / (8 * lanes)},
                              {"BLOCKS_ACROSS", columns / 16},
                              {"LEFT_ALONG_TERMS", product.left.column_step == 1 ? 1 : 0},
                              {"RIGHT_ALONG_TERMS", product.right.column_step == 1 ? 0 : 1}});
  const std::int64_t first =
      fills_device
          ? rows_in_full_waves(product, side, static_cast<std::int64_t>(device.description().compute_units))
          : result.rows;
  const auto part = [&](std::int64_t from, std::int64_t count) {
    return Product{product.left.rows_from(from, count), product.right, result.rows_from(from, count),
                   product.update};
  };
  launch_product(kernel, part(0, first), side);
  multiply(device, part(first, result.rows - first));
  return true;
}

/// Below this, a product does not fill the device with CLBlast's tiles, nor pay for building its kernels.
bool is_large(const Product& product, std::int64_t side) {
  const Matrix& result = product.result;
  return side > 0 && is_inexact(result.dtype) && std::min(result.rows, result.columns) >= side / 2 &&
         product.left.columns >= side / 4 && result.rows * result.columns >= side * side;
}

}  // namespace

void multiply(runtime::Device& device, const Product& product) {
  if (product.cost() == 0) return;
  // The kernels store rows.
  if (product.result.row_step == 1 && product.result.column_step > 1)
    return multiply(device, {product.right.transposed(), product.left.transposed(),
                             product.result.transposed(), product.update});
  const bool prefetches_first = device.tuning()[tunables::prefetch_first] != 0;
  if (prefetches_first && multiply_prefetched(device, product)) return;
  if (is_large(product, device.tuning()[tunables::clblast_side]) && multiply_on_clblast(device, product))
    return;
  if (prefetches_first || !multiply_prefetched(device, product)) multiply_in_tiles(device, product);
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
