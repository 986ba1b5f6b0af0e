#include <algorithm>
#include <numeric>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/linalg.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>

#include "host/core/shape.hpp"
#include "host/graph/evaluate.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/inference.hpp"
#include "host/ops/linalg/multiply.hpp"
#include "host/ops/linalg/stacks.hpp"
#include "host/passes/product_pass.hpp"

namespace tilecl {

using namespace detail;

namespace {

constexpr Slice whole{};

/// An operand that would otherwise be computed for each of several uses.
Array computed_once(const Array& x, bool is_reused) { return is_reused && is_computed(x) ? x.eval() : x; }

/// As a fused reduction, which is as fast as memory where items are used only a few times.
Array sum_of_products(const Array& a, const Array& b, const Shape& stack) {
  const std::int64_t results = count_items(stack) * a.shape().end()[-2] * b.shape().back();
  const auto prepared = [&](const Array& x) {
    return computed_once(x, x.size() / a.shape().back() < results);
  };
  const Array products =
      prepared(a)[{Ellipsis{}, NewAxis{}}] * prepared(b)[{Ellipsis{}, NewAxis{}, whole, whole}];
  return cast(sum(products, {.axis = -2}), products.dtype());
}

Array in_blocks(const Array& a, const Array& b) {
  return multiply_blocks(a, b, [&](runtime::Device& device, const BlockProduct& block) {
    const auto [count, rows, columns, depth] = block.size;
    multiply(device, {Matrix::bound(block.left, a.dtype(), {count, rows, depth}),
                      Matrix::bound(block.right, a.dtype(), {count, depth, columns}),
                      Matrix::bound(block.result, a.dtype(), {count, rows, columns}),
                      block.adds ? Update::add : Update::replace});
  });
}

/// Few results would leave most of the device idle, so their long sums are cut into a stack of shorter ones.
Array of_flat_stacks(const Array& a, const Array& b) {
  constexpr std::int64_t shortest = 2048;
  constexpr std::int64_t enough_results = std::int64_t{1} << 22;
  const std::int64_t rows = a.shape()[1];
  const std::int64_t depth = a.shape()[2];
  const std::int64_t columns = b.shape()[2];
  const std::int64_t parts = std::min(depth / shortest, enough_results / (rows * columns));
  if (a.shape()[0] > 1 || parts < 4) return in_blocks(a, b);

  const std::int64_t length = depth / parts;
  const auto stacked = [&](const Array& x) {
    return reshape(x[{0, Slice{0, parts * length}}], {parts, length, -1});
  };
  const Array sums = sum(in_blocks(matrix_transpose(stacked(matrix_transpose(a))), stacked(b)),
                         {.axis = 0, .keepdims = true});
  const Slice rest{parts * length};
  return cast(parts * length == depth ? sums : sums + in_blocks(a[{whole, whole, rest}], b[{whole, rest}]),
              a.dtype());
}

/// Both have some items. `shape` is the result's, and `stack` its leading axes.
Array multiplied(const Array& a, const Array& b, const Shape& stack, const Shape& shape) {
  constexpr std::int64_t thin = 4;
  constexpr std::int64_t short_sum = 16;
  const std::int64_t depth = a.shape().back();
  const std::int64_t columns = b.shape().back();
  const std::int64_t narrowest = std::min(a.shape().end()[-2], columns);
  if (narrowest == 1 || depth == 1 || (narrowest <= thin && depth <= short_sum))
    return sum_of_products(a, b, stack);
  if (a.dtype() == DType::boolean)
    return multiplied(cast(a, DType::float32), cast(b, DType::float32), stack, shape) != 0;
  // A stack times one matrix is one tall product.
  if (b.size() == depth * columns)
    return reshape(of_flat_stacks(reshape(a, {1, -1, depth}), reshape(b, {1, depth, columns})), shape);
  const auto flat = [&](const Array& x) {
    return flat_stack("matmul", computed_once(x, count_items(stack_shape(x)) < count_items(stack)), stack);
  };
  return reshape(of_flat_stacks(flat(a), flat(b)), shape);
}

/// Both have the same type and at least two axes.
Array of_matrices(const Array& a, const Array& b) {
  const Shape stack = broadcast_shapes("matmul", stack_shape(a), stack_shape(b));
  const Shape shape = with_matrices(stack, a.shape().end()[-2], b.shape().back());
  check_shape("matmul", shape);
  if (count_items(shape) == 0 || a.shape().back() == 0) return zeros(a.context(), shape, a.dtype());
  return inferred(engine_of(a), shape, a.dtype(), [&] { return multiplied(a, b, stack, shape); });
}

void check_depths(std::string_view function, const Array& a, const Array& b) {
  check_engine(function, b, engine_of(a));
  const std::int64_t depth = b.shape()[std::max(b.ndim() - 2, 0)];
  if (a.shape().back() == depth) return;
  refuse("{}: the shapes {} and {} do not fit: the first has {} columns, and the second {} rows", function,
         shape_text(a.shape()), shape_text(b.shape()), a.shape().back(), depth);
}

}  // namespace

Array matmul(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) refuse("matmul and '@' do not take a scalar; use '*'");
  check_depths("matmul", a, b);
  if (b.ndim() == 1) return matmul(a, b[{whole, NewAxis{}}])[{Ellipsis{}, 0}];
  if (a.ndim() == 1) return matmul(a[NewAxis{}], b)[{Ellipsis{}, 0, whole}];
  Engine& engine = *engine_of(a);
  return engine.locked([&] {
    const DType dtype = engine.precision().by_default(promote(a.dtype(), b.dtype()));
    return of_matrices(cast(a, dtype), cast(b, dtype));
  });
}

Array dot(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) return a * b;
  check_depths("dot", a, b);
  if (b.ndim() <= 2) return matmul(a, b);

  std::vector<int> axes(b.ndim());
  std::iota(axes.begin(), axes.end(), 0);
  std::rotate(axes.begin(), axes.end() - 2, axes.end() - 1);
  const Array turned = transpose(b, axes);
  const Shape others(turned.shape().begin() + 1, turned.shape().end());
  Shape shape(a.shape().begin(), a.shape().end() - 1);
  shape.insert(shape.end(), others.begin(), others.end());
  check_shape("dot", shape);
  return reshape(matmul(a, reshape(turned, {a.shape().back(), count_items(others)})), shape);
}

}  // namespace tilecl
