#include <algorithm>
#include <numeric>
#include <tilecl/linalg.hpp>

#include "host/ops/index/indexing.hpp"
#include "host/ops/linalg/stacks.hpp"
#include "host/ops/numpy/families.hpp"

namespace tilecl::detail {
namespace {

/// Sums the products over pairs of axes.
Array contracted_axes(std::string_view function, const Array& a, const Array& b, const Axes& of_a,
                      const Axes& of_b) {
  const Array left = with_axes_last(a, normal_axes(function, of_a, a.ndim()));
  const Array right = with_axes_last(b, normal_axes(function, of_b, b.ndim()));
  const auto cut_left = left.shape().end() - std::ssize(*of_a.list());
  const auto cut_right = right.shape().end() - std::ssize(*of_b.list());
  const Shape summed(cut_left, left.shape().end());
  if (!std::ranges::equal(summed, std::span(cut_right, right.shape().end())))
    refuse("{}: the summed axes of the shapes {} and {} differ", function, shape_text(a.shape()),
           shape_text(b.shape()));
  Shape shape(left.shape().begin(), cut_left);
  const Shape others(right.shape().begin(), cut_right);
  const Array product = matmul(reshape(left, {count_items(shape), count_items(summed)}),
                               transpose(reshape(right, {count_items(others), count_items(summed)})));
  shape.insert(shape.end(), others.begin(), others.end());
  return reshape(product, shape);
}

Value call_tensordot(const Call& call) {
  const Array a = call.array("a");
  const Array b = call.array("b");
  std::array<std::vector<int>, 2> axes;
  if (const std::vector<Value>* pair = call["axes"].tuple()) {
    if (pair->size() != 2) refuse_value(call.label("axes"), "a count or a pair", call["axes"]);
    for (const std::size_t side : {0, 1}) {
      for (const std::int64_t axis : to_integers((*pair)[side], call.label("axes")))
        axes.at(side).push_back(
            static_cast<int>(normal_axis(call.name(), axis, side == 0 ? a.ndim() : b.ndim())));
    }
  } else {
    const int count = call.small_integer("axes");
    if (count < 0 || count > std::min(a.ndim(), b.ndim()))
      refuse_value(call.label("axes"), "a count of axes that both arrays have", call["axes"]);
    axes.fill(std::vector<int>(count));
    std::iota(axes[0].begin(), axes[0].end(), -count);
    std::iota(axes[1].begin(), axes[1].end(), 0);
  }
  return contracted_axes(call.name(), a, b, axes[0], axes[1]);
}

Array with_axis_last(const Call& call, std::string_view name, std::int64_t axis) {
  const Array x = call.array(name);
  return moved_axis(x, normal_axis(call.name(), axis, x.ndim()), x.ndim() - 1);
}

/// Along the last axes, with the first conjugated.
Array dot_products(const Call& call, const Array& a, const Array& b) {
  if (a.shape().back() != b.shape().back())
    refuse("{}: vectors of {} and {} items do not match", call.name(), a.shape().back(), b.shape().back());
  const Array products =
      (kind_of(a.dtype()) == Kind::complex ? conj(a) : widened_halves(a)) * widened_halves(b);
  return rounded_to_half(cast(sum(products, {.axis = -1}), products.dtype()), promote(a.dtype(), b.dtype()));
}

Value call_kron(const Call& call) {
  const Array b = with_leading_axes(call.array("b"), call.array("a").ndim());
  const Array a = with_leading_axes(call.array("a"), b.ndim());
  std::vector<Index> of_a;
  std::vector<Index> of_b;
  Shape shape;
  for (int axis = 0; axis < a.ndim(); ++axis) {
    of_a.insert(of_a.end(), {Slice{}, NewAxis{}});
    of_b.insert(of_b.end(), {NewAxis{}, Slice{}});
  }
  const Array products = a[of_a] * b[of_b];
  std::ranges::transform(a.shape(), b.shape(), std::back_inserter(shape), std::multiplies{});
  return reshape(products, shape);
}

Value call_cross(const Call& call) {
  const auto axis_for = [&](std::string_view name) { return call.integer(call.has("axis") ? "axis" : name); };
  const Array a = with_axis_last(call, "a", axis_for("axisa"));
  const Array b = with_axis_last(call, "b", axis_for("axisb"));
  if (a.shape().back() != 3 || b.shape().back() != 3)
    refuse("{} takes vectors of 3 items, not of {} and {}", call.name(), a.shape().back(), b.shape().back());
  const auto minor = [&](int i, int j) {
    return a[{Ellipsis{}, i}] * b[{Ellipsis{}, j}] - a[{Ellipsis{}, j}] * b[{Ellipsis{}, i}];
  };
  return stack({minor(1, 2), minor(2, 0), minor(0, 1)}, static_cast<int>(axis_for("axisc")));
}

Value call_matrix_power(const Call& call) {
  Array base = call.array("a");
  const std::int64_t side = side_of(call.name(), base);
  const std::int64_t exponent = call.integer("n");
  if (exponent < 0) base = inv(base);
  std::optional<Array> result;
  for (std::int64_t rest = exponent; rest != 0; rest /= 2) {
    if (rest % 2 != 0) result = result ? matmul(*result, base) : base;
    if (rest / 2 != 0) base = matmul(base, base);
  }
  return result.value_or(
      full(call.context(), base.shape(), eye(call.context(), side, {.dtype = base.dtype()})));
}

Value call_einsum(const Call& call) {
  std::vector<Array> operands = call.arrays("operands");
  for (Array& x : operands) {
    const DType dtype = call.dtype().value_or(x.dtype());
    if (promote(x.dtype(), dtype) != dtype)
      refuse("einsum: the 'dtype' {} does not hold an operand of {}", name_of(dtype), name_of(x.dtype()));
    x = astype(x, dtype);
  }
  return einsum(to_string(call["subscripts"], call.label("subscripts")), operands);
}

}  // namespace

void add_products(const Rows& rows) {
  const std::string of_ufunc =
      "~keepdims=False, ~casting='same_kind', ~order='K', ~dtype=None, ~subok=True, ~signature=None)";
  rows.repeat("matmul", "np.matmul(x1, x2, ~out=None, *, precision=None, ~axes, ~axis, " + of_ufunc);
  rows.repeat("matmul", "np.linalg.matmul(x1, x2)");
  rows.repeat("dot", "np.dot(a, b, ~out=None, *, exact=False)");
  rows.add("np.vecdot(x1, x2, ~out=None, *, ~axes, axis=-1, " + of_ufunc,
           "The dot products along an axis, with x1 conjugated.", [](const Call& call) {
             return dot_products(call, with_axis_last(call, "x1", call.integer("axis")),
                                 with_axis_last(call, "x2", call.integer("axis")));
           });
  rows.repeat("np.vecdot", "np.linalg.vecdot(x1, x2, *, axis=-1)");
  rows.add("np.vdot(a, b)", "The dot product of all the items, with a conjugated.", [](const Call& call) {
    return dot_products(call, flattened(call.array("a")), flattened(call.array("b")));
  });
  rows.add("np.inner(a, b)", "The sums of products along the last axes.", [](const Call& call) {
    const Array a = call.array("a");
    const Array b = call.array("b");
    return a.ndim() == 0 || b.ndim() == 0 ? a * b : contracted_axes(call.name(), a, b, -1, -1);
  });
  rows.add("np.outer(a, b, ~out=None)", "The product of each item of a with each of b.",
           [](const Call& call) {
             return along_axis(flattened(call.array("a")), 0, 2) * flattened(call.array("b"));
           });
  rows.add("np.linalg.outer(x1, x2)", "The same, of two lines.", [](const Call& call) {
    for (const char* name : {"x1", "x2"}) {
      if (call.array(name).ndim() != 1) refuse_value(call.label(name), "a line", call[name]);
    }
    return along_axis(call.array("x1"), 0, 2) * call.array("x2");
  });
  rows.add("np.tensordot(a, b, axes=2)", "The sums of products over pairs of axes.", call_tensordot);
  rows.repeat("np.tensordot", "np.linalg.tensordot(x1, x2, *, axes=2)");
  rows.add(
      "np.einsum(subscripts, *operands, ~out=None, optimize=False, dtype=None, ~order='K', ~casting='safe')",
      "Einstein's sums, such as 'ij,jk->ik'. The order is always optimised.", call_einsum);
  rows.add("np.kron(a, b)", "Kronecker's product.", call_kron);
  rows.add("np.cross(a, b, axisa=-1, axisb=-1, axisc=-1, axis=None)",
           "The cross products of vectors of three items.", call_cross);
  rows.repeat("np.cross", "np.linalg.cross(x1, x2, *, axis=-1)");
  rows.add("np.linalg.matrix_power(a, n)", "A square matrix to a whole power.", call_matrix_power);
}

}  // namespace tilecl::detail
