#include <tilecl/linalg.hpp>

#include "host/graph/inference.hpp"
#include "host/ops/linalg/condition.hpp"
#include "host/ops/linalg/low_rank.hpp"
#include "host/ops/numpy/families.hpp"

namespace tilecl::detail {
namespace {

/// The falling powers of each item, in a row.
Array vandermonde(const Array& x, std::int64_t columns) {
  return power(x[{Slice{}, NewAxis{}}], arange(x.context(), columns - 1, -1, -1, x.dtype()));
}

Value call_polyfit(const Call& call) {
  const Array given = as_floats(call.array("x"));
  const Array x =
      cast(given, engine_of(given)->precision().by_default(promote(given.dtype(), DType::float64)));
  const Array y = as_floats(call.array("y"));
  const std::int64_t terms = call.small_integer("deg") + std::int64_t{1};
  if (terms < 1) refuse_value(call.label("deg"), "at least 0", call["deg"]);
  if (x.ndim() != 1 || x.size() == 0 || y.ndim() < 1 || y.ndim() > 2 || y.shape()[0] != x.size())
    refuse("polyfit takes a line x, and a line or columns y as long, not the shapes {} and {}",
           shape_text(x.shape()), shape_text(y.shape()));
  Array table = vandermonde(x, terms);
  Array sides = y;
  if (const std::optional<Array> weights = call.optional_array("w")) {
    if (weights->shape() != x.shape()) refuse_value(call.label("w"), "a line as long as x", call["w"]);
    table = table * along_axis(*weights, 0, 2);
    sides = sides * along_axis(*weights, 0, y.ndim());
  }
  const Array norms = norm(table, {.axis = 0});
  const Array scales = where(norms == 0, 1, norms).eval();
  const double cutoff =
      call.has("rcond") ? call.real("rcond") : static_cast<double>(x.size()) * epsilon_of(given.dtype());
  const LeastSquares fit = least_squares(table / scales, sides, cutoff);
  const Array coefficients = fit.solution / along_axis(scales, 0, y.ndim());
  if (call.truth("full"))
    return Value::tuple_of({coefficients, fit.residuals(), fit.rank, fit.singular_values, cutoff});
  if (item_if_known<std::int64_t>(fit.rank).value_or(terms) < terms)
    engine_of(x)->warn("polyfit: the points do not determine so many coefficients, so the fit may be poor");
  return coefficients;
}

Value call_polyval(const Call& call) {
  constexpr std::int64_t most_terms = 1 << 16;
  const Array coefficients = call.array("p");
  if (coefficients.ndim() == 0 || coefficients.shape()[0] > most_terms)
    refuse_value(call.label("p"), "a line of coefficients", call["p"]);
  const Array x = call.array("x");
  Array total = zeros_like(x);
  for (std::int64_t at = 0; at < coefficients.shape()[0]; ++at) total = total * x + coefficients[at];
  return total;
}

Value call_vander(const Call& call) {
  const Array given = call.array("x");
  if (given.ndim() != 1) refuse_value(call.label("x"), "a line", call["x"]);
  const Array x = cast(given, engine_of(given)->precision().by_default(promote(given.dtype(), DType::int64)));
  const std::int64_t columns = call.has("N") ? call.integer("N") : x.size();
  check_shape(call.name(), {columns});
  return call.truth("increasing") ? flipped(vandermonde(x, columns), {1}) : vandermonde(x, columns);
}

}  // namespace

void add_polynomials(const Rows& rows) {
  rows.add("np.polyfit(x, y, deg, rcond=None, full=False, w=None, ~cov=False)",
           "The polynomial of least squares, the highest power first.", call_polyfit);
  rows.add("np.polyval(p, x)", "The polynomial p at x.", call_polyval);
  rows.add("np.vander(x, N=None, increasing=False)", "The powers of each item, in a row.", call_vander);
}

}  // namespace tilecl::detail
