#include <cmath>

#include "host/ops/elementwise/bits.hpp"
#include "host/ops/elementwise/wide_integers.hpp"
#include "host/ops/numpy/families.hpp"

namespace tilecl::detail {
namespace {

Array closeness(const Call& call) {
  if (const Array a = call.array("a"), b = call.array("b"); rounds_as_float(a) && rounds_as_float(b))
    return abs(float_difference(a, b)) <= call.operand("atol") + call.operand("rtol") * abs(as_floats(b));
  const bool is_plain = call["b"].number() != nullptr;
  // A plain number takes the type of the array that it meets.
  const Array given = call.array(is_plain ? "a" : "b");
  const Array floats = is_half(given.dtype()) ? given : as_floats(given);
  const Array b = is_plain ? zeros(call.context(), {}, floats.dtype()) + call.operand("b") : floats;
  const Operand a = call.operand("a");
  const Array is_close =
      ((abs(a - b) <= call.operand("atol") + call.operand("rtol") * abs(b)) & isfinite(b)) | (a == b);
  return call.truth("equal_nan") ? is_close | (isnan(call.array("a")) & isnan(b)) : is_close;
}

Value call_array_equal(const Call& call) {
  const Array a = call.array("a1");
  const Array b = call.array("a2");
  if (a.shape() != b.shape()) return false;
  return all(call.truth("equal_nan") ? (a == b) | (isnan(a) & isnan(b)) : a == b);
}

Array made_finite(const Call& call, const Array& x) {
  if (kind_of(x.dtype()) == Kind::complex)
    return complex_from(made_finite(call, real(x)), made_finite(call, imag(x)));
  if (!is_inexact(x.dtype())) return x;
  const double most = largest_finite(x.dtype());
  const auto stand_in = [&](std::string_view name, double usual) {
    return to_array(call.context(), call.has(name) ? call[name] : usual, call.label(name), x.dtype());
  };
  return where(
      isnan(x), stand_in("nan", 0),
      where(x == INFINITY, stand_in("posinf", most), where(x == -INFINITY, stand_in("neginf", -most), x)));
}

}  // namespace

void add_comparisons(const Rows& rows) {
  rows.add("np.isclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False)",
           "Whether abs(a - b) <= atol + rtol * abs(b).", closeness);
  rows.add("np.allclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False)",
           "Whether isclose holds for all items.", [](const Call& call) { return all(closeness(call)); });
  rows.add("np.array_equal(a1, a2, equal_nan=False)", "Whether the shapes and all the items are equal.",
           call_array_equal);
  rows.add("np.nan_to_num(x, ~copy=True, nan=0.0, posinf=None, neginf=None)",
           "Replaces NaN, and the infinities by the largest numbers.",
           [](const Call& call) { return made_finite(call, call.array("x")); });
}

}  // namespace tilecl::detail
