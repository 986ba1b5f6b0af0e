#pragma once

#include <array>
#include <tilecl/linalg.hpp>

#include "host/codegen/parameters.hpp"
#include "host/passes/product_pass.hpp"
#include "runtime/device.hpp"

namespace tilecl::detail {

/// `count` matrices in one buffer, whose addresses stay below 2^31. Steps count items.
struct Matrix {
  runtime::Buffer buffer;
  DType dtype;
  std::int64_t count;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t offset;
  std::int64_t matrix_step;
  std::int64_t row_step;
  std::int64_t column_step;
  bool is_conjugate = false;  ///< Only for reading.

  /// The binding has three axes.
  static Matrix bound(const Binding& binding, DType dtype, const Shape& shape) {
    const Shape& steps = binding.layout.strides;
    return {binding.buffer,        dtype,    shape[0], shape[1], shape[2],
            binding.layout.offset, steps[0], steps[1], steps[2]};
  }

  /// New ones in C order, whose items are undefined.
  static Matrix scratch(runtime::Device& device, DType dtype, std::int64_t count, std::int64_t rows,
                        std::int64_t columns) {
    return {device.allocate(count * rows * columns * size_of(dtype)),
            dtype,
            count,
            rows,
            columns,
            0,
            rows * columns,
            columns,
            1};
  }

  Matrix rows_from(std::int64_t first, std::int64_t height) const {
    Matrix part = *this;
    part.offset += first * row_step;
    part.rows = height;
    return part;
  }

  Matrix columns_from(std::int64_t first, std::int64_t width) const {
    return transposed().rows_from(first, width).transposed();
  }

  Matrix square_from(std::int64_t first, std::int64_t side) const {
    return rows_from(first, side).columns_from(first, side);
  }

  Matrix only(std::int64_t number) const {
    Matrix one = *this;
    one.offset += number * matrix_step;
    one.count = 1;
    return one;
  }

  Matrix transposed() const {
    Matrix turned = *this;
    std::swap(turned.rows, turned.columns);
    std::swap(turned.row_step, turned.column_step);
    return turned;
  }

  Matrix conjugate() const {
    Matrix other = *this;
    other.is_conjugate = !is_conjugate && kind_of(dtype) == Kind::complex;
    return other;
  }

  Matrix adjoint() const { return transposed().conjugate(); }

  Matrix upside_down() const {
    Matrix other = rows_from(rows - 1, rows);
    other.row_step = -row_step;
    return other;
  }

  /// As MATRICES() in kernels/linalg/algebra.cl declares it.
  runtime::Arguments arguments() const {
    using runtime::narrowed;
    const std::array steps{narrowed<int>(offset), narrowed<int>(matrix_step), narrowed<int>(row_step),
                           narrowed<int>(column_step)};
    return {buffer, {std::as_bytes(std::span(steps))}, runtime::Uint(is_conjugate)};
  }
};

/// What becomes of a product and the matrix that receives it.
enum class Update { replace, add, subtract };

struct Product {
  Matrix left;
  Matrix right;
  Matrix result;
  Update update = Update::replace;
  ProductPrecision precision = ProductPrecision::full;
  bool is_symmetric = false;  ///< Both it and the matrix that it updates.
  FusedProductCode fused{};   ///< Only if takes_fused_code() says so, and then it replaces its result.

  ProductSize size() const { return {result.count, result.rows, result.columns, left.columns}; }
  Product transposed() const;
  Product rows_from(std::int64_t first, std::int64_t height) const;
  double cost() const;
  std::int64_t bytes() const;
};

}  // namespace tilecl::detail
