#include "host/ops/linalg/product_check.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace tilecl::detail {
namespace {

using Complex = std::complex<double>;
using Items = std::vector<Complex>;

/// A square on the device, and the same on the host.
struct Square {
  Square(runtime::Device& device, DType dtype, std::int64_t side, Items given)
      : items(std::move(given)),
        matrix{device.allocate(items.size() * size_of(dtype)), dtype, 1, side, side, 0, 0, side, 1} {
    const std::size_t bytes = size_of(dtype);
    device
        .upload(matrix.buffer, 0, items.size() * bytes,
                [&](std::uint64_t at, std::span<std::byte> piece) {
                  convert(reinterpret_cast<const std::byte*>(&items[at / bytes]), DType::complex128,
                          piece.data(), dtype, piece.size() / bytes);
                })
        ->wait();
  }

  void download(runtime::Device& device) {
    const std::size_t bytes = size_of(matrix.dtype);
    device
        .download(matrix.buffer, 0, items.size() * bytes,
                  [&](std::uint64_t at, std::span<const std::byte> piece) {
                    convert(piece.data(), matrix.dtype, reinterpret_cast<std::byte*>(&items[at / bytes]),
                            DType::complex128, piece.size() / bytes);
                  })
        ->wait();
  }

  /// A part of it, times a vector.
  Items times(const Matrix& part, const Items& vector) const {
    Items result(part.rows);
    for (std::int64_t row = 0; row < part.rows; ++row) {
      for (std::int64_t column = 0; column < part.columns; ++column) {
        const Complex item = items[part.offset + row * part.row_step + column * part.column_step];
        result[row] += (part.is_conjugate ? std::conj(item) : item) * vector[column];
      }
    }
    return result;
  }

  Items items;
  Matrix matrix;
};

}  // namespace

ProductCheck::ProductCheck(runtime::Device& device, DType dtype) : device_(device), dtype_(dtype) {
  // CLBlast's own parameters for some Intel GPUs go wrong only from this size on.
  constexpr std::int64_t telling_side = 1152;
  constexpr std::int64_t tile = 128;
  const std::uint64_t items =
      std::min(device.limits().alloc, device.limits().memory / 32) / size_of(widened_half(dtype));
  side_ = std::min(telling_side, static_cast<std::int64_t>(std::sqrt(items)) / tile * tile);
}

bool ProductCheck::accepts(const std::function<void(const Product&)>& multiply) const {
  std::minstd_rand random;
  const auto drawn = [&](std::int64_t count, int least, int choices) {
    const auto draw = [&] { return static_cast<double>(least + static_cast<int>(random() % choices)); };
    Items items(count);
    for (Complex& item : items) item = {draw(), kind_of(dtype_) == Kind::complex ? draw() : 0};
    return items;
  };
  const Square a(device_, dtype_, side_, drawn(side_ * side_, -3, 7));
  const Square b(device_, dtype_, side_, drawn(side_ * side_, -3, 7));
  // What is replaced must not be read.
  Square c(device_, widened_half(dtype_), side_, Items(side_ * side_, NAN));
  const Items weights = drawn(side_, 1, 1000);

  // Freivalds's test: both sides have to agree on a random vector.
  const auto is_right = [&](const Product& product) {
    Items expected = a.times(product.left, b.times(product.right, weights));
    if (product.update == Update::subtract)
      std::ranges::transform(c.times(product.result, weights), expected, expected.begin(), std::minus{});
    multiply(product);
    c.download(device_);
    return c.times(product.result, weights) == expected;
  };
  const std::int64_t rows = side_ - 7;
  const std::int64_t columns = side_ - 14;
  const std::int64_t depth = side_ - 21;
  return is_right({a.matrix, b.matrix, c.matrix}) &&
         is_right({a.matrix.transposed().conjugate().rows_from(1, rows).columns_from(2, depth),
                   b.matrix.transposed().conjugate().rows_from(3, depth).columns_from(4, columns),
                   c.matrix.rows_from(5, rows).columns_from(6, columns), Update::subtract});
}

bool ProductCheck::keeps_items(const std::function<void(const Product&)>& multiply) const {
  constexpr std::int64_t side = 64;
  // The last digit is the least denormal of float16, or of bfloat16. The factor keeps the results normal.
  const int least_exponent = dtype_ == DType::float16 ? -24 : -133;
  const int exponents = dtype_ == DType::float16 ? 29 : 190;
  const double factor = dtype_ == DType::float16 ? 1 : 0x1p34;
  const int digits = traits_of(dtype_).digits;
  std::minstd_rand random;
  Items items(side * side);
  Items diagonal(side * side);
  for (Complex& item : items) {
    const auto whole = static_cast<double>(random() % (std::uint64_t{2} << digits)) - std::ldexp(1, digits);
    item = std::ldexp(whole, least_exponent + static_cast<int>(random() % exponents));
  }
  for (std::int64_t at = 0; at < side; ++at) diagonal[at * (side + 1)] = factor;
  const Square a(device_, dtype_, side, items);
  const Square scale(device_, dtype_, side, diagonal);
  Square c(device_, widened_half(dtype_), side, Items(side * side, NAN));
  multiply({a.matrix, scale.matrix, c.matrix});
  c.download(device_);
  return std::ranges::equal(items, c.items,
                            [&](Complex item, Complex result) { return item * factor == result; });
}

}  // namespace tilecl::detail
