#include "host/ops/linalg/matmul.hpp"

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
#include "host/graph/reduction.hpp"
#include "host/ops/linalg/multiply.hpp"
#include "host/ops/linalg/stacks.hpp"
#include "host/passes/fused_product_pass.hpp"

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
    return cast(computed_once(x, x.size() / a.shape().back() < results), widened_half(x.dtype()));
  };
  const Array products =
      prepared(a)[{Ellipsis{}, NewAxis{}}] * prepared(b)[{Ellipsis{}, NewAxis{}, whole, whole}];
  return cast(sum(products, {.axis = -2}), a.dtype());
}

ProductSize size_of_product(const Array& a, const Array& b) {
  return {a.shape()[0], a.shape()[1], b.shape()[2], a.shape()[2]};
}

/// Few results would leave most of the device idle, so their long sums are cut into a stack of shorter ones.
std::int64_t parts_of_sums(const ProductSize& size) {
  constexpr std::int64_t shortest = 2048;
  constexpr std::int64_t few_results = std::int64_t{1} << 20;
  constexpr std::int64_t enough_results = std::int64_t{1} << 24;
  const std::int64_t results = size.rows * size.columns;
  const std::int64_t parts = std::min(size.depth / shortest, enough_results / results);
  return size.count == 1 && results <= few_results && parts >= 4 ? parts : 1;
}

bool fuses(Engine& engine, const ProductSize& size, DType dtype, ProductPrecision precision) {
  runtime::Device* device = device_for_whole(engine, size, dtype);
  return device != nullptr && takes_fused_code(*device, size, dtype, precision);
}

/// Multiplies stacks of three axes, which have the same first extent.
class StackProduct {
 public:
  /// `a` and `b` are the operands before they were made such stacks.
  StackProduct(const Array& a, const Array& b, ProductPrecision precision)
      : precision_(precision),
        is_symmetric_(b.shape().back() > least_symmetric_side && have_same_code(matrix_transpose(a), b)) {}

  /// `end` may have an epilogue only if fuses() says so.
  Array in_blocks(const Array& a, const Array& b, const ProductEnd& end) const {
    if (fuses(*engine_of(a), size_of_product(a, b), a.dtype(), precision_))
      return multiply_whole(a, b, is_symmetric_, end, on_device(a.dtype(), end.dtype, precision_));
    const DType wide = widened_half(a.dtype());
    const ProductPrecision needed = a.dtype() == DType::bfloat16 ? ProductPrecision::bfloat16 : precision_;
    return cast(multiply_blocks(cast(a, wide), cast(b, wide), on_device(wide, wide, needed)), end.dtype);
  }

  Array in_parts(const Array& a, const Array& b) const {
    const std::int64_t parts = parts_of_sums(size_of_product(a, b));
    if (parts == 1) return in_blocks(a, b, {a.dtype()});
    const std::int64_t depth = a.shape()[2];
    // Such lengths keep the alignment of packs.
    const std::int64_t length = depth / parts / 8 * 8;
    const auto stacked = [&](const Array& x) {
      return reshape(x[{0, Slice{0, parts * length}}], {parts, length, -1});
    };
    const ProductEnd wide{widened_half(a.dtype())};
    const Array sums = sum(in_blocks(matrix_transpose(stacked(matrix_transpose(a))), stacked(b), wide),
                           {.axis = 0, .keepdims = true});
    const Slice rest{parts * length};
    return cast(
        parts * length == depth ? sums : sums + in_blocks(a[{whole, whole, rest}], b[{whole, rest}], wide),
        a.dtype());
  }

 private:
  static constexpr std::int64_t least_symmetric_side = 32;

  Multiply on_device(DType operands, DType result, ProductPrecision precision) const {
    return [=, is_symmetric = is_symmetric_](runtime::Device& device, const BlockProduct& block) {
      const auto [count, rows, columns, depth] = block.size;
      multiply(device, {Matrix::bound(block.left, operands, {count, rows, depth}),
                        Matrix::bound(block.right, operands, {count, depth, columns}),
                        Matrix::bound(block.result, result, {count, rows, columns}),
                        block.adds ? Update::add : Update::replace, precision,
                        is_symmetric && block.is_on_diagonal, block.fused});
    };
  }

  ProductPrecision precision_;
  bool is_symmetric_;
};

/// The product of two arrays of the same type, with at least two axes and some items.
class MatrixProduct {
 public:
  MatrixProduct(const Array& a, const Array& b, Shape stack, ProductPrecision precision)
      : stack_(std::move(stack)),
        shape_(with_matrices(stack_, a.shape().end()[-2], b.shape().back())),
        size_{count_items(stack_), a.shape().end()[-2], b.shape().back(), a.shape().back()},
        precision_(precision) {
    constexpr std::int64_t thin = 4;
    constexpr std::int64_t short_sum = 16;
    const std::int64_t narrowest = std::min(size_.rows, size_.columns);
    is_reduction_ = narrowest == 1 || size_.depth == 1 || (narrowest <= thin && size_.depth <= short_sum);
    // A stack times one matrix is one tall product.
    if (b.size() == size_.depth * size_.columns) size_.rows *= std::exchange(size_.count, 1);
  }

  /// Whether it is worth waiting for element-wise code that may follow.
  bool takes_epilogue(Engine& engine, DType dtype) const {
    constexpr std::int64_t least_items = 1 << 16;
    return !is_reduction_ && count_items(shape_) >= least_items && parts_of_sums(size_) == 1 &&
           fuses(engine, size_, dtype, precision_);
  }

  Array of(const Array& a, const Array& b) const {
    if (is_reduction_) return sum_of_products(a, b, stack_);
    if (a.dtype() == DType::boolean) return of(cast(a, DType::float32), cast(b, DType::float32)) != 0;
    const auto [left, right] = flat(a, b);
    return reshape(StackProduct(a, b, precision_).in_parts(left, right), shape_);
  }

  Array inferred_of(const std::vector<Array>& operands) const {
    const Array& left = operands[0];
    return inferred(engine_of(left), shape_, left.dtype(), [&] { return of(left, operands[1]); });
  }

  Postponed definition() const {
    return {.compute = std::bind_front(&MatrixProduct::inferred_of, *this),
            .compute_with = std::bind_front(&MatrixProduct::with_epilogue, *this),
            .name = "product",
            .settings = {static_cast<std::int64_t>(precision_)}};
  }

  std::optional<Array> with_epilogue(const std::vector<Array>& operands, const Expression& code,
                                     std::size_t own_input) const {
    const std::optional<Expression> epilogue = reshaped(code, {size_.count, size_.rows, size_.columns});
    if (!epilogue || !can_end_with(*engine_of(operands[0]), *epilogue)) return std::nullopt;
    const auto [left, right] = flat(operands[0], operands[1]);
    const ProductEnd end{code.dtype(), &*epilogue, own_input};
    return reshape(StackProduct(operands[0], operands[1], precision_).in_blocks(left, right, end), shape_);
  }

 private:
  std::pair<Array, Array> flat(const Array& a, const Array& b) const {
    if (size_.count == 1) return {reshape(a, {1, -1, size_.depth}), reshape(b, {1, size_.depth, -1})};
    const auto flat_one = [&](const Array& x) {
      return flat_stack("matmul", computed_once(x, count_items(stack_shape(x)) < size_.count), stack_);
    };
    return {flat_one(a), flat_one(b)};
  }

  Shape stack_;
  Shape shape_;
  ProductSize size_;  ///< As stacks of three axes.
  ProductPrecision precision_;
  bool is_reduction_ = false;
};

/// Both have the same type and at least two axes.
Array of_matrices(const Array& a, const Array& b, ProductPrecision precision) {
  const std::shared_ptr<Engine>& engine = engine_of(a);
  const Shape stack = broadcast_shapes("matmul", stack_shape(a), stack_shape(b));
  const Shape shape = with_matrices(stack, a.shape().end()[-2], b.shape().back());
  check_shape("matmul", shape);
  if (count_items(shape) == 0 || a.shape().back() == 0) return zeros(a.context(), shape, a.dtype());
  const MatrixProduct product(a, b, stack, precision);
  if (!engine->locked([&] { return product.takes_epilogue(*engine, a.dtype()); }))
    return product.inferred_of({a, b});
  return postponed({a, b}, shape, a.dtype(), product.definition());
}

void check_depths(std::string_view function, const Array& a, const Array& b) {
  check_engine(function, b, engine_of(a));
  const std::int64_t depth = b.shape()[std::max(b.ndim() - 2, 0)];
  if (a.shape().back() == depth) return;
  refuse("{}: the shapes {} and {} do not fit: the first has {} columns, and the second {} rows", function,
         shape_text(a.shape()), shape_text(b.shape()), a.shape().back(), depth);
}

}  // namespace

Postponed detail::waiting_product(const Array& a, const Array& b, const std::vector<std::int64_t>& settings) {
  const MatrixProduct product(a, b, broadcast_shapes("matmul", stack_shape(a), stack_shape(b)),
                              static_cast<ProductPrecision>(settings.at(0)));
  Postponed definition = product.definition();
  // It may have been postponed on another device.
  if (!product.takes_epilogue(*engine_of(a), a.dtype()))
    definition.compute_with = [](const auto&... /*arguments*/) { return std::optional<Array>(); };
  return definition;
}

Array matmul(const Array& a, const Array& b) { return matmul(a, b, ProductPrecision::full); }

Array matmul(const Array& a, const Array& b, ProductPrecision precision) {
  if (a.ndim() == 0 || b.ndim() == 0) refuse("matmul and '@' do not take a scalar; use '*'");
  check_depths("matmul", a, b);
  if (b.ndim() == 1) return matmul(a, b[{whole, NewAxis{}}])[{Ellipsis{}, 0}];
  if (a.ndim() == 1) return matmul(a[NewAxis{}], b)[{Ellipsis{}, 0, whole}];
  Engine& engine = *engine_of(a);
  const DType dtype = engine.precision().by_default(promote(a.dtype(), b.dtype()));
  const auto [left, right] = engine.locked([&] { return std::pair(cast(a, dtype), cast(b, dtype)); });
  return of_matrices(left, right, dtype == DType::float32 ? precision : ProductPrecision::full);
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

Array exact_dot(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0 || !is_inexact(promote(a.dtype(), b.dtype()))) return dot(a, b);
  check_depths("dot", a, b);
  if (b.ndim() == 1) return sum(a * b, {.axis = -1, .exact = true});
  // The products have a's other axes, and then all of b's.
  std::vector<Index> spread{Ellipsis{}};
  spread.insert(spread.end(), b.ndim() - 2, NewAxis{});
  spread.insert(spread.end(), {Slice{}, NewAxis{}});
  return sum(a[spread] * b, {.axis = -2, .exact = true});
}

}  // namespace tilecl
