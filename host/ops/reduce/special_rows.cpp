#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/views.hpp"
#include "host/ops/call/families.hpp"
#include "host/ops/elementwise/elementwise.hpp"

// The rows of scipy.special.
namespace tilecl::detail {
namespace {

Array real_argument(const Call& call, std::string_view name) {
  const Array x = call.array(name);
  check_not_complex(call.name(), x.dtype());
  return as_floats(x);
}

Operand real_operand(const Call& call) {
  return call["x"].number() != nullptr ? Operand(call.real("x")) : real_argument(call, "x");
}

Value call_softmax(const Call& call) {
  const Array given = call.array("x");
  check_not_complex(call.name(), given.dtype());
  const Array x = as_floats(given);
  const ReduceOptions options{call.axes(), true};
  const Array odds = exp(x - max(x, options));
  return rounded_to_half(odds / sum(odds, options), given.dtype());
}

Value call_logsumexp(const Call& call) {
  Array x = real_argument(call, "a");
  DType dtype = call.array("a").dtype();
  Operand weights = 1;
  if (call.has("b")) {
    const Array given = call["b"].number() != nullptr ? full(call.context(), {}, call.real("b"), x.dtype())
                                                      : real_argument(call, "b");
    x = where(given == 0, -INFINITY, cast(x, promote(x.dtype(), given.dtype())));
    weights = given;
    if (call["b"].array() != nullptr) dtype = promote(dtype, call["b"].array()->dtype());
  }
  const ReduceOptions kept{call.axes(), true};
  const ReduceOptions given{call.axes(), call.truth("keepdims")};
  if (x.size() == 0) {
    const Array nothing = rounded_to_half(sum(x, given), dtype);
    return call.truth("return_sign") ? tuple_of({log(nothing), nothing - 1}) : log(nothing);
  }
  const Array largest = max(x, kept);
  const Array shift = where(isfinite(largest), largest, 0);
  // Leaving out the largest terms, which are 1, keeps the digits of a small rest.
  const Array is_largest = (x == largest) & isfinite(largest);
  const Array head = sum(cast(is_largest, x.dtype()) * weights, kept);
  const Array rest = sum(where(is_largest, 0, exp(x - shift)) * weights, kept);
  const Array total = head + rest;
  const Array logarithm =
      shift + where(abs(rest) < abs(head), log(abs(head)) + log1p(rest / head), log(abs(total)));
  const auto shaped = [&](const Array& result) {
    return rounded_to_half(given.keepdims ? result : sum(result, given), dtype);
  };
  if (call.truth("return_sign")) return tuple_of({shaped(logarithm), shaped(sign(total))});
  return shaped(where(total < 0, NAN, logarithm));
}

}  // namespace

void add_special(Table& table) {
  const Rows rows(table, "special");
  for (const auto& [name, summary] :
       {std::pair("erf", "The error function."),
        std::pair("erfc", "1 - erf(x), accurate where that is small."),
        std::pair("gammaln", "The logarithm of the size of the gamma function.")}) {
    rows.add(fmt::format("special.{}(x, ~out=None)", name), summary, [function = name](const Call& call) {
      return value_of(compute(function, {real_operand(call)}));
    });
  }
  rows.add("special.expit(x, ~out=None)", "The logistic function, 1 / (1 + exp(-x)).", [](const Call& call) {
    return value_of(compute(
        "divide", {1, compute("add", {1, compute("exp", {compute("negative", {real_operand(call)})})})}));
  });
  rows.add("special.softmax(x, axis=None)", "exp(x) / sum(exp(x)), without overflow.", call_softmax);
  rows.add("special.logsumexp(a, axis=None, b=None, keepdims=False, return_sign=False)",
           "log(sum(b * exp(a))), without overflow.", call_logsumexp);
}

}  // namespace tilecl::detail
