#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace tilecl::detail {

/// Of `count` products of a rows x depth and a depth x columns matrix.
struct ProductSize {
  std::int64_t count = 1;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t depth = 0;

  bool operator==(const ProductSize&) const = default;
};

/// A float32 sum of many more terms in a row would lose digits that users count on.
inline constexpr std::int64_t longest_block_sum = 16384;

/// The largest blocks whose three matrices each have at most `items` items.
ProductSize product_block(const ProductSize& whole, std::int64_t items,
                          std::int64_t longest_sum = longest_block_sum);

/// Blocks of the result that are summed up side by side, two along each axis, so that every block of an
/// operand serves twice.
inline constexpr std::int64_t patch_side = 2;

/// The starts of one patch's block products, in an order in which most need one new block of an operand.
/// Each block of the result meets its depths in rising order.
std::vector<ProductSize> patch_steps(const ProductSize& whole, const ProductSize& block,
                                     const ProductSize& start);

}  // namespace tilecl::detail
