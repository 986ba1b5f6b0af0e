#include "host/ops/linalg/householder.hpp"

#include <algorithm>

#include "host/codegen/vendor_paths.hpp"
#include "host/ops/linalg/algebra_kernel.hpp"
#include "host/ops/linalg/multiply.hpp"
#include "host/ops/linalg/tuning.hpp"

namespace tilecl::detail {
namespace {

constexpr std::int64_t reflector_block = 128;
constexpr std::int64_t warp_size = 32;

/// Many small matrices run better in small groups.
std::int64_t group_for_rows(const runtime::Device& device, std::int64_t rows,
                            std::int64_t local_bytes_per_item) {
  const std::int64_t wanted = device.tuning()[tunables::product_group];
  return group_size(device, rows <= 2 * warp_size ? std::min(wanted, warp_size) : wanted,
                    local_bytes_per_item);
}

/// A CPU's one work-item is worth its start only for many rows.
std::int64_t least_rows(std::int64_t group) { return group > 1 ? group : 256; }

double sweep_cost(const Matrix& matrix) {
  return (8 + multiply_add_cost(matrix.dtype)) *
         static_cast<double>(matrix.count * matrix.rows * matrix.columns);
}

Matrix triangle_of_block(runtime::Device& device, const Reflectors& block) {
  const Matrix& vectors = block.vectors;
  const std::int64_t side = vectors.columns;
  const Matrix products = deep_product(device, vectors.adjoint(), vectors);
  Matrix triangle = Matrix::scratch(device, vectors.dtype, vectors.count, side, side);
  AlgebraKernel(device, "linalg/householder/block_triangle", vectors.dtype,
                std::min(group_for_rows(device, side, 0), reflector_block), {{"MOST_SIDE", reflector_block}})
      .launch(vectors.count * side,
              Arguments{Uint(side)} + products.arguments() + block.taus.arguments() + triangle.arguments(),
              sweep_cost(triangle) * static_cast<double>(side));
  return triangle;
}

/// Subtracts V T times `overlaps`, which is V^H times the matrix.
void subtract_reflection(runtime::Device& device, const Matrix& vectors, const Matrix& triangle,
                         const Matrix& overlaps, const Matrix& matrix) {
  const Matrix shares = Matrix::scratch(device, matrix.dtype, matrix.count, vectors.columns, matrix.columns);
  multiply(device, {triangle, overlaps, shares});
  multiply(device, {vectors, shares, matrix, Update::subtract});
}

/// Multiplies the matrix by I - V T V^H.
void apply_block(runtime::Device& device, const Matrix& vectors, const Matrix& triangle,
                 const Matrix& matrix) {
  if (matrix.columns > 0)
    subtract_reflection(device, vectors, triangle, deep_product(device, vectors.adjoint(), matrix), matrix);
}

/// Visits each block and its first column, from the last block back.
void for_blocks_backwards(const Reflectors& reflectors, std::int64_t width, const auto& visit) {
  const std::int64_t count = reflectors.vectors.columns;
  for (std::int64_t first = round_up(count, width) - width; first >= 0; first -= width)
    visit(reflectors.block(first, std::min(width, count - first)), first);
}

/// A work-item holds two rows of a panel in registers.
std::int64_t qr_panel_width(DType dtype) { return dtype == DType::complex128 ? 8 : 16; }

void reflect_panel(runtime::Device& device, const Matrix& panel, const Reflectors& reflectors) {
  // Many groups also keep the sums of each short.
  const std::int64_t most_groups =
      std::max<std::int64_t>(2 * static_cast<std::int64_t>(device.description().compute_units), 128);
  const std::int64_t width = qr_panel_width(panel.dtype);
  const std::int64_t row_bytes = width * item_bytes(panel.dtype);
  // Each sub-group leaves a row in local memory.
  std::int64_t group = group_for_rows(device, panel.rows, 0);
  while (std::cmp_greater((std::max(group / sub_group_width(device, group), group / width) + 3) * row_bytes,
                          device.limits().local))
    group /= 2;
  const std::int64_t groups = std::clamp<std::int64_t>(
      std::min(most_groups / panel.count, divide_up(panel.rows, least_rows(group))), 1, most_groups);
  const AlgebraKernel kernel(device, "linalg/householder/reflect_panel", panel.dtype, group,
                             {{"WIDTH", width}});
  const runtime::Buffer published = device.allocate(panel.count * 2 * (groups + 1) * row_bytes);
  const Arguments matrices = panel.arguments() + reflectors.vectors.arguments() + reflectors.taus.arguments();
  const std::int64_t steps = groups == 1 ? panel.columns + 1 : 1;
  for (std::int64_t step = 0; step <= panel.columns; step += steps) {
    kernel.launch(panel.count * groups,
                  matrices + Arguments{Uint(panel.rows), Uint(panel.columns), Uint(groups), Uint(step),
                                       Uint(step + steps - 1), published},
                  sweep_cost(panel) * static_cast<double>(steps));
  }
}

/// Factors blocks of that width, and applies each to the columns after it.
BlockTriangles factor_in_blocks(runtime::Device& device, const Matrix& matrix, const Reflectors& reflectors,
                                std::int64_t width) {
  const std::int64_t narrowest = qr_panel_width(matrix.dtype);
  BlockTriangles triangles;
  for (std::int64_t first = 0; first < reflectors.vectors.columns; first += width) {
    const std::int64_t count = std::min(width, reflectors.vectors.columns - first);
    const Matrix rows = matrix.rows_from(first, matrix.rows - first);
    const Reflectors block = reflectors.block(first, count);
    if (count <= narrowest) {
      reflect_panel(device, rows.columns_from(first, count), block);
    } else {
      factor_in_blocks(device, rows.columns_from(first, count), block, narrowest);
    }
    if (first + count == matrix.columns) break;
    apply_block(device, block.vectors, triangles.emplace_back(triangle_of_block(device, block)).adjoint(),
                rows.columns_from(first + count, matrix.columns - first - count));
  }
  return triangles;
}

}  // namespace

BlockTriangles factor_qr(runtime::Device& device, const Matrix& matrix, const Reflectors& reflectors) {
  return factor_in_blocks(device, matrix, reflectors, reflector_block);
}

void apply_reflectors(runtime::Device& device, const Reflectors& reflectors, const Matrix& matrix) {
  // The reflectors of a matrix of low rank are nearly parallel, and wide blocks of them lose orthogonality.
  const std::int64_t width = matrix.rows > 2048 ? 64 : 32;
  for_blocks_backwards(reflectors, width, [&](const Reflectors& block, std::int64_t first) {
    apply_block(device, block.vectors, triangle_of_block(device, block),
                matrix.rows_from(first, matrix.rows - first));
  });
}

void form_q(runtime::Device& device, const Reflectors& reflectors, const BlockTriangles& known,
            const Matrix& identity) {
  for_blocks_backwards(reflectors, reflector_block, [&](const Reflectors& block, std::int64_t first) {
    const std::int64_t number = first / reflector_block;
    const Matrix triangle = number < std::ssize(known) ? known[number] : triangle_of_block(device, block);
    const std::int64_t count = block.vectors.columns;
    const Matrix rows = identity.rows_from(first, identity.rows - first);
    // The block's own columns are still the identity's, and those before them are 0 in these rows.
    subtract_reflection(device, block.vectors, triangle, block.vectors.rows_from(0, count).adjoint(),
                        rows.columns_from(first, count));
    apply_block(device, block.vectors, triangle,
                rows.columns_from(first + count, identity.columns - first - count));
  });
}

void tridiagonalise(runtime::Device& device, const Matrix& matrix, const Reflectors& reflectors,
                    const runtime::Buffer& diagonals, const runtime::Buffer& couplings) {
  const std::int64_t side = matrix.rows;
  const std::int64_t width = std::clamp<std::int64_t>(side / 4, 1, 32);
  const std::int64_t group = group_for_rows(device, side, item_bytes(matrix.dtype));
  const std::int64_t workers = std::min(group, warp_size);
  const AlgebraKernel next_column(device, "linalg/householder/next_column", matrix.dtype, group,
                                  {{"ROWS", least_rows(group)}});
  const AlgebraKernel reflect_column(device, "linalg/householder/reflect_column", matrix.dtype, group,
                                     {{"WORKERS", workers}});
  const Matrix scratch = Matrix::scratch(device, matrix.dtype, matrix.count, width + 4, side);
  for (std::int64_t first = 0; first < side; first += width) {
    const std::int64_t end = std::min(first + width, side);
    const Arguments panel{
        Uint(side),     Uint(first),           Uint(width), matrix.buffer, reflectors.vectors.buffer,
        scratch.buffer, reflectors.taus.buffer};
    for (std::int64_t column = first; column <= std::min(end, side - 1); ++column) {
      const std::int64_t rows = side - column;
      std::int64_t groups = divide_up(rows, least_rows(group));
      next_column.launch(matrix.count * groups, panel + Arguments{Uint(column), Uint(groups)},
                         4 * sweep_cost(scratch));
      if (column == end) break;
      groups = divide_up((rows + 2 * (column - first)) * workers, group);
      reflect_column.launch(matrix.count * groups,
                            panel + Arguments{Uint(column), Uint(groups), diagonals, couplings},
                            sweep_cost(matrix.square_from(column, rows)));
    }
    const Matrix v =
        reflectors.vectors.rows_from(first, end - first).columns_from(end, side - end).transposed();
    const Matrix w = scratch.rows_from(0, end - first).columns_from(end, side - end).transposed();
    multiply(device, {v, w.adjoint(), matrix.square_from(end, side - end), Update::subtract});
    multiply(device, {w, v.adjoint(), matrix.square_from(end, side - end), Update::subtract});
  }
}

}  // namespace tilecl::detail
