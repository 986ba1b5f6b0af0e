#include "host/passes/product_plan.hpp"

#include <algorithm>

#include "runtime/base/arithmetic.hpp"

namespace tilecl::detail {

ProductSize product_block(const ProductSize& whole, std::int64_t items, std::int64_t longest_sum) {
  ProductSize block = whole;
  block.depth = std::min(block.depth, longest_sum);
  for (;;) {
    std::array sides{&block.depth, &block.rows, &block.columns};
    std::ranges::stable_sort(sides, {}, [](const std::int64_t* side) { return -*side; });
    if (*sides[0] <= items / *sides[1]) {
      block.count = std::min(whole.count, items / (*sides[0] * *sides[1]));
      return block;
    }
    // Kernels pad a block to whole tiles, whose sides are powers of two.
    *sides[0] = round_up(divide_up(*sides[0], 2), std::min<std::int64_t>(power_below(*sides[0] / 8), 128));
  }
}

std::vector<ProductSize> patch_steps(const ProductSize& whole, const ProductSize& block,
                                     const ProductSize& start) {
  constexpr std::array<std::array<int, 2>, patch_side * patch_side> ring{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
  std::vector<ProductSize> steps;
  for (std::int64_t depth = 0; depth < whole.depth; depth += block.depth) {
    for (const auto& [down, across] : ring) {
      const ProductSize step{start.count, start.rows + down * block.rows,
                             start.columns + across * block.columns, depth};
      if (step.rows < whole.rows && step.columns < whole.columns) steps.push_back(step);
    }
  }
  return steps;
}

}  // namespace tilecl::detail
