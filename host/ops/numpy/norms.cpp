#include <cmath>
#include <tilecl/linalg.hpp>

#include "host/ops/linalg/stacks.hpp"
#include "host/ops/numpy/families.hpp"

namespace tilecl::detail {
namespace {

/// The largest of some sizes, which is 0 if there are none.
Array largest_size(const Array& sizes, const ReduceOptions& options) {
  return sizes.size() == 0 ? sum(sizes, options) : max(sizes, options);
}

Array vector_norm(const Array& x, double order, const ReduceOptions& options) {
  if (order == 2) return norm(x, options);
  if (is_half(x.dtype())) return cast(vector_norm(widened_halves(x), order, options), x.dtype());
  const Array sizes = abs(as_floats(x));
  if (std::isinf(order)) return order > 0 ? largest_size(sizes, options) : min(sizes, options);
  if (order == 0) return cast(count_nonzero(sizes, options), sizes.dtype());
  return power(sum(power(sizes, order), options), 1 / order);
}

/// Of the matrices in the last two axes.
Array matrix_norm(const Array& x, const Value& order, std::string_view what) {
  const ReduceOptions last{.axis = -1};
  const std::string word = order.text() != nullptr ? *order.text() : "";
  if (order.is_none() || word == "fro" || word == "f") return norm(x, {.axis = {-2, -1}});
  if (word == "nuc") return sum(svdvals(x), last);
  const double number = word.empty() ? to_real(order, what) : 0;
  if (std::abs(number) != 1 && std::abs(number) != 2 && !std::isinf(number))
    refuse_value(what, "'fro', 'nuc', 1, 2, inf or their negatives, for matrices", order);
  const Array sizes =
      std::abs(number) == 2 ? svdvals(x) : sum(abs(as_floats(x)), {.axis = std::isinf(number) ? -1 : -2});
  return number > 0 ? largest_size(sizes, last) : min(sizes, last);
}

Array matrix_norm_along(const Call& call, const Array& x, const std::vector<std::size_t>& axes) {
  const Array norms =
      rounded_to_half(matrix_norm(with_axes_last(x, axes), call["ord"], call.label("ord")), x.dtype());
  Shape kept = x.shape();
  kept[axes[0]] = kept[axes[1]] = 1;
  return call.truth("keepdims") ? reshape(norms, kept) : norms;
}

Value call_norm(const Call& call) {
  const Array x = call.array("x");
  const ReduceOptions options{call.axes(), call.truth("keepdims")};
  const std::vector<std::size_t> axes = normal_axes(call.name(), options.axis, x.ndim());
  if (!call.has("ord") && (axes.size() <= 2 || !call.has("axis"))) return norm(x, options);
  if (axes.size() == 1) return vector_norm(x, call.real("ord"), options);
  if (axes.size() != 2)
    refuse("np.linalg.norm takes one axis for vectors or two for matrices, not {}", axes.size());
  return matrix_norm_along(call, x, axes);
}

Value call_cond(const Call& call) {
  const Array x = widened_halves(call.array("x"));
  const double order = !call.has("p") ? 2 : call["p"].text() != nullptr ? 0 : call.real("p");
  if (std::abs(order) != 2) {
    const Array inverse = inv(x);
    return matrix_norm(x, call["p"], call.label("p")) * matrix_norm(inverse, call["p"], call.label("p"));
  }
  const Array values = svdvals(x);
  const Array ratios =
      where(values[{Ellipsis{}, 0}] == 0, INFINITY, values[{Ellipsis{}, 0}] / values[{Ellipsis{}, -1}]);
  return order > 0 ? ratios : 1 / ratios;
}

}  // namespace

void add_norms(const Rows& rows) {
  rows.add("np.linalg.norm(x, ord=None, axis=None, keepdims=False)",
           "A norm of vectors along one axis, or of matrices along two.", call_norm);
  rows.add("np.linalg.vector_norm(x, *, axis=None, keepdims=False, ord=2)",
           "A norm of all the items along those axes.", [](const Call& call) {
             return vector_norm(call.array("x"), call.real("ord"), {call.axes(), call.truth("keepdims")});
           });
  rows.add("np.linalg.matrix_norm(x, *, keepdims=False, ord='fro')",
           "A norm of the matrices in the last two axes.", [](const Call& call) {
             const Array x = call.array("x");
             return matrix_norm_along(call, x, normal_axes(call.name(), {-2, -1}, x.ndim()));
           });
  rows.add("np.linalg.cond(x, p=None)", "The condition number.", call_cond);
}

}  // namespace tilecl::detail
