#include "host/ops/linalg/factor.hpp"

#include <algorithm>
#include <utility>

#include "host/codegen/vendor_paths.hpp"
#include "host/ops/linalg/algebra_kernel.hpp"
#include "host/ops/linalg/multiply.hpp"
#include "host/ops/linalg/tuning.hpp"
#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {
namespace {

constexpr std::int64_t candidate_bytes = 16;

/// The most rows of a panel that fit half of the local memory.
std::int64_t rows_that_fit(const runtime::Device& device, DType dtype, std::int64_t width) {
  return static_cast<std::int64_t>(device.limits().local) / 2 / ((width + 1) * item_bytes(dtype)) - 1;
}

/// Stacks of the smallest matrices get a narrow panel, so that more groups fit a compute unit.
std::int64_t panel_width(const runtime::Device& device, const Matrix& matrix) {
  constexpr std::int64_t narrow = 8;
  std::int64_t width = matrix.rows <= narrow ? narrow : power_below(device.tuning()[tunables::panel_width]);
  while (rows_that_fit(device, matrix.dtype, width) < width) width /= 2;
  return width;
}

/// Many small matrices run better in small groups.
std::int64_t panel_group(const runtime::Device& device, std::int64_t side) {
  constexpr std::int64_t small = 32;
  const std::int64_t wanted = device.tuning()[tunables::product_group];
  return group_size(device, side <= small ? std::min(wanted, small) : wanted, 2 * candidate_bytes);
}

/// Whole panels, so that products meet whole tiles.
std::int64_t first_half(std::int64_t extent, std::int64_t width) { return round_up(extent / 2, width); }

double cost_of(const Matrix& matrix, std::int64_t steps_per_item) {
  // These kernels reach memory for every multiply-add.
  return (8 + multiply_add_cost(matrix.dtype)) *
         static_cast<double>(matrix.count * matrix.rows * matrix.columns * steps_per_item);
}

class Elimination {
 public:
  Elimination(runtime::Device& device, const Matrix& matrix, const Matrix& sides)
      : device_(device),
        matrix_(matrix),
        sides_(sides),
        side_(matrix.rows),
        width_(panel_width(device, matrix)),
        height_(side_ <= width_ ? width_
                                : std::clamp(device.tuning()[tunables::panel_rows], width_,
                                             rows_that_fit(device, matrix.dtype, width_))),
        arrivals_(device.allocate(sizeof(std::uint32_t))),
        candidates_(device.allocate(matrix.count * 2 * divide_up(side_, height_) * 2 *
                                    size_of(real_part(matrix.dtype)))),
        posted_rows_(device.allocate(matrix.count * 2 * (divide_up(side_, height_) + 1) *
                                     std::min(width_, side_) * size_of(matrix.dtype))) {}

  /// Those columns, from their diagonal down.
  void factor(std::int64_t first, std::int64_t count) {
    if (count <= width_) return factor_panel(first, count);
    const std::int64_t half = first_half(count, width_);
    const std::int64_t middle = first + half;
    factor(first, half);
    const Matrix upper = matrix_.rows_from(first, half).columns_from(middle, count - half);
    const Matrix below = matrix_.rows_from(middle, side_ - middle);
    substitute(device_, Triangle::unit_lower, matrix_.square_from(first, half), upper);
    multiply(device_, {below.columns_from(first, half), upper, below.columns_from(middle, count - half),
                       Update::subtract});
    factor(middle, count - half);
  }

 private:
  void factor_panel(std::int64_t first, std::int64_t width) {
    const std::int64_t parts = divide_up(side_ - first, height_);
    const std::int64_t group = panel_group(device_, side_);
    const bool syncs_grid = matrix_.count == 1 && parts > 1 && can_sync_grid(device_, group, parts);
    const AlgebraKernel kernel(device_, "linalg/factor_panel", matrix_.dtype, group,
                               {{"WIDTH", width_}, {"HEIGHT", height_}, {"GRID_SYNC", syncs_grid ? 1 : 0}});
    if (syncs_grid && arrived_ == 0) device_.clear(arrivals_, sizeof(std::uint32_t));
    const std::int64_t steps = parts == 1 || syncs_grid ? width + 1 : 1;
    const double cost = cost_of(matrix_.rows_from(first, side_ - first).columns_from(first, width), steps);
    for (std::int64_t step = 0; step <= width; step += steps) {
      const Arguments arguments =
          matrix_.arguments() + sides_.arguments() +
          Arguments{Uint(side_),   Uint(sides_.columns),   Uint(first), Uint(width),  Uint(parts),
                    Uint(step),    Uint(step + steps - 1), candidates_, posted_rows_, arrivals_,
                    Uint(arrived_)};
      kernel.launch(matrix_.count * parts, arguments, cost);
    }
    if (syncs_grid) arrived_ += parts * steps;
  }

  runtime::Device& device_;
  const Matrix& matrix_;
  const Matrix& sides_;
  std::int64_t side_;
  std::int64_t width_;
  std::int64_t height_;
  runtime::Buffer arrivals_;
  std::int64_t arrived_ = 0;
  runtime::Buffer candidates_;
  runtime::Buffer posted_rows_;
};

/// An upper triangular system is a lower one when its rows and columns are read backwards.
void make_lower(Triangle triangle, Matrix& matrix, Matrix& sides) {
  if (triangle != Triangle::upper) return;
  matrix = matrix.upside_down().transposed().upside_down().transposed();
  sides = sides.upside_down();
}

/// The most rows that substitute_block() takes. Stacks fill the device without it.
std::int64_t block_rows(const runtime::Device& device, const Matrix& sides) {
  return sides.count == 1 ? group_size(device, device.tuning()[tunables::product_group]) : 0;
}

void substitute_block(runtime::Device& device, Triangle triangle, Matrix matrix, Matrix sides) {
  constexpr std::int64_t columns = 4;
  make_lower(triangle, matrix, sides);
  const Arguments arguments =
      matrix.arguments() + sides.arguments() +
      Arguments{Uint(sides.rows), Uint(sides.columns), Uint(triangle == Triangle::unit_lower)};
  AlgebraKernel(device, "linalg/substitute_block", sides.dtype, block_rows(device, sides),
                {{"COLUMNS", columns}})
      .launch(divide_up(sides.columns, columns), arguments, cost_of(sides, sides.rows));
}

void substitute_panel(runtime::Device& device, Triangle triangle, Matrix matrix, Matrix sides,
                      std::int64_t width) {
  make_lower(triangle, matrix, sides);
  const bool is_both = triangle == Triangle::unit_lower_then_upper;
  // Each work-item is slow, so they should spread over the compute units.
  const std::int64_t group =
      group_size(device, std::min<std::int64_t>(device.tuning()[tunables::product_group], 32));
  const AlgebraKernel kernel(device, "linalg/substitute", sides.dtype, group,
                             {{"WIDTH", width}, {"THEN_UPPER", is_both ? 1 : 0}});
  const Arguments arguments = matrix.arguments() + sides.arguments() +
                              Arguments{Uint(sides.count), Uint(sides.rows), Uint(sides.columns),
                                        Uint(triangle == Triangle::unit_lower || is_both)};
  kernel.launch(divide_up(sides.count * sides.columns, kernel.group()), arguments,
                cost_of(sides, sides.rows));
}

/// Subtracts `factor` times the conjugate transpose of its top from a tall matrix, but from little of the
/// upper triangle.
void subtract_square(runtime::Device& device, const Matrix& factor, const Matrix& matrix) {
  constexpr std::int64_t band = 2048;
  for (std::int64_t first = 0; first < matrix.columns; first += band) {
    const std::int64_t width = std::min(first + band, matrix.columns);
    const std::int64_t height = width == matrix.columns ? matrix.rows - first : band;
    multiply(device, {factor.rows_from(first, height), factor.rows_from(0, width).transposed().conjugate(),
                      matrix.rows_from(first, height).columns_from(0, width), Update::subtract});
  }
}

/// Cholesky's factor in a matrix's first columns, given from their diagonal down.
void factor_definite_columns(runtime::Device& device, const Matrix& columns, std::int64_t width) {
  const std::int64_t count = columns.columns;
  if (count <= width) {
    const Matrix corner = columns.square_from(0, count);
    AlgebraKernel(device, "linalg/factor_definite", corner.dtype,
                  panel_group(device, corner.count > 1 ? 0 : INT32_MAX), {{"WIDTH", width}})
        .launch(corner.count, corner.arguments() + Arguments{Uint(count)}, cost_of(corner, count));
    if (columns.rows > count) {
      substitute_panel(device, Triangle::lower, corner.conjugate(),
                       columns.rows_from(count, columns.rows - count).transposed(), width);
    }
    return;
  }
  const std::int64_t half = first_half(count, width);
  const Matrix below = columns.rows_from(half, columns.rows - half);
  const Matrix rest = below.columns_from(half, count - half);
  factor_definite_columns(device, columns.columns_from(0, half), width);
  subtract_square(device, below.columns_from(0, half), rest);
  factor_definite_columns(device, rest, width);
}

}  // namespace

void factor_lu(runtime::Device& device, const Matrix& matrix, const Matrix& sides) {
  Elimination(device, matrix, sides).factor(0, matrix.columns);
}

std::int64_t lu_scratch_items(std::int64_t side) { return 6 * side; }

void factor_cholesky(runtime::Device& device, const Matrix& matrix) {
  factor_definite_columns(device, matrix, panel_width(device, matrix));
}

void substitute(runtime::Device& device, Triangle triangle, const Matrix& matrix, const Matrix& sides) {
  const std::int64_t width = panel_width(device, matrix);
  if (matrix.rows <= width) return substitute_panel(device, triangle, matrix, sides, width);
  if (triangle == Triangle::unit_lower_then_upper) {
    substitute(device, Triangle::unit_lower, matrix, sides);
    return substitute(device, Triangle::upper, matrix, sides);
  }
  if (matrix.rows <= block_rows(device, sides)) return substitute_block(device, triangle, matrix, sides);
  struct Rows {
    std::int64_t first;
    std::int64_t count;
  };
  Rows early{0, first_half(matrix.rows, width)};
  Rows late{early.count, matrix.rows - early.count};
  if (triangle == Triangle::upper) std::swap(early, late);
  const Matrix known = sides.rows_from(early.first, early.count);
  const Matrix unknown = sides.rows_from(late.first, late.count);
  substitute(device, triangle, matrix.square_from(early.first, early.count), known);
  multiply(device, {matrix.rows_from(late.first, late.count).columns_from(early.first, early.count), known,
                    unknown, Update::subtract});
  substitute(device, triangle, matrix.square_from(late.first, late.count), unknown);
}

}  // namespace tilecl::detail
