#include "host/core/function.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_map>

#include "host/ops/elementwise/plain_forms.hpp"

namespace tilecl::detail {
namespace {

using namespace plain;
using enum Computes;
using enum Yields;

constexpr KernelText everywhere(std::string_view text) { return {text, text, text, text}; }
constexpr KernelText reals(std::string_view text) { return {{}, {}, text, {}}; }
constexpr KernelText ordered(std::string_view text, std::string_view pairs) {
  return {text, text, text, pairs};
}
constexpr KernelText bitwise(std::string_view text) { return {text, text, {}, {}}; }
constexpr KernelText rounding(std::string_view text) { return {"{0}", "{0}", text, {}}; }

/// A function that OpenCL C and the C++ library both have under one name, and lib/complex.cl with a suffix.
#define ANALYTIC(name, call, summary)                                                 \
  {                                                                                   \
    name, {}, 1, Computes::inexact, same, {{}, {}, #call "({0})", #call "_{t}({0})"}, \
        on_floats([](auto a, auto) { return std::call(a); }), summary                 \
  }

// clang-format off
constexpr auto rows = std::to_array<Function>({
  {"add", "+", 2, promoted, same, {"{0} | {1}", "({u}){0} + ({u}){1}", "{0} + {1}", "{0} + {1}"},
   on_all([](auto a, auto b) { return a + b; }), {}},
  {"subtract", "-", 2, promoted, same, {{}, "({u}){0} - ({u}){1}", "{0} - {1}", "{0} - {1}"},
   on_all([](auto a, auto b) { return a - b; }), {}},
  {"multiply", "*", 2, promoted, same, {"{0} & {1}", "times_{t}({0}, {1})", "{0} * {1}", "times_{t}({0}, {1})"},
   on_floats([](auto a, auto b) { return a * b; }, times), {}},
  {"divide", "/", 2, quotient, same, {{}, {}, "DIVIDE({0}, {1})", "divide_{t}({0}, {1})"},
   on_floats([](auto a, auto b) { return a / b; }), {}},
  {"floor_divide", "//", 2, numeric, same, {{}, "floor_divide_{t}({0}, {1})", "floor_divide_{t}({0}, {1})", {}},
   {floor_quotient, real_floor_quotient}, {}},
  {"remainder", "%", 2, numeric, same, {{}, "remainder_{t}({0}, {1})", "remainder_{t}({0}, {1})", {}},
   {modulo, real_modulo}, {}},
  {"power", "**", 2, numeric, same, {{}, "power_{t}({0}, {1})", "pow({0}, {1})", "power_{t}({0}, {1})"},
   {whole_power, [](double a, double b) { return std::pow(a, b); }, complex_power}, {}},
  {"negative", "-", 1, promoted, same, {{}, "0 - ({u}){0}", "-{0}", "-{0}"},
   on_all([](auto a, auto) { return -a; }), {}},

  {"equal", "==", 2, promoted, boolean, ordered("{0} == {1}", "is_equal_{t}({0}, {1})"),
   on_all([](auto a, auto b) { return a == b; }), {}},
  {"not_equal", "!=", 2, promoted, boolean, ordered("{0} != {1}", "!is_equal_{t}({0}, {1})"),
   on_all([](auto a, auto b) { return a != b; }), {}},
  {"less", "<", 2, promoted, boolean, everywhere("is_less_{t}({0}, {1})"),
   on_all([](auto a, auto b) { return is_less(a, b); }), {}},
  {"greater", ">", 2, promoted, boolean, everywhere("is_less_{t}({1}, {0})"),
   on_all([](auto a, auto b) { return is_less(b, a); }), {}},
  {"less_equal", "<=", 2, promoted, boolean, ordered("{0} <= {1}", "is_less_{t}({0}, {1}) || is_equal_{t}({0}, {1})"),
   on_all([](auto a, auto b) { return is_less(a, b) || a == b; }), {}},
  {"greater_equal", ">=", 2, promoted, boolean, ordered("{0} >= {1}", "is_less_{t}({1}, {0}) || is_equal_{t}({0}, {1})"),
   on_all([](auto a, auto b) { return is_less(b, a) || a == b; }), {}},

  {"bitwise_and", "&", 2, promoted, same, bitwise("{0} & {1}"), on_integers([](Wide a, Wide b) { return a & b; }), {}},
  {"bitwise_or", "|", 2, promoted, same, bitwise("{0} | {1}"), on_integers([](Wide a, Wide b) { return a | b; }), {}},
  {"bitwise_xor", "^", 2, promoted, same, bitwise("{0} ^ {1}"), on_integers([](Wide a, Wide b) { return a ^ b; }), {}},
  {"invert", "~", 1, promoted, same, {"!{0}", "~{0}", {}, {}}, on_integers([](Wide a, Wide) { return ~a; }), {}},
  {"left_shift", "<<", 2, numeric, same, bitwise("left_shift_{t}({0}, {1})"), {shift_left}, {}},
  {"right_shift", ">>", 2, numeric, same, bitwise("right_shift_{t}({0}, {1})"), {shift_right}, {}},

  {"abs", {}, 1, promoted, real, {"{0}", "{0} < 0 ? 0 - ({u}){0} : {0}", "fabs({0})", "hypot({0}.x, {0}.y)"},
   on_all([](auto a, auto) { return magnitude(a); }), "The absolute value."},
  {"sign", {}, 1, promoted, same, {{}, "({0} > 0) - ({0} < 0)", "sign_{t}({0})", "sign_{t}({0})"},
   on_all([](auto a, auto) { return direction(a); }), "-1, 0 or 1; for a complex number, x / abs(x)."},
  {"sqrt", {}, 1, Computes::inexact, same, {{}, {}, "SQRT({0})", "sqrt_{t}({0})"},
   on_floats([](auto a, auto) { return std::sqrt(a); }), "The square root."},
  ANALYTIC("exp", exp, "e to the power x."),
  {"expm1", {}, 1, Computes::inexact, same, {{}, {}, "expm1({0})", "expm1_{t}({0})"},
   {nullptr, [](double a, double) { return std::expm1(a); }, complex_expm1},
   "exp(x) - 1, accurate near 0."},
  ANALYTIC("log", log, "The natural logarithm."),
  {"log2", {}, 1, Computes::inexact, same, {{}, {}, "log2({0})", "log_{t}({0}) / log(({r})2)"},
   {nullptr, [](double a, double) { return std::log2(a); }, [](Complex a, Complex) { return std::log(a) / std::numbers::ln2; }},
   "The logarithm to base 2."},
  {"log10", {}, 1, Computes::inexact, same, {{}, {}, "log10({0})", "log_{t}({0}) / log(({r})10)"},
   on_floats([](auto a, auto) { return std::log10(a); }), "The logarithm to base 10."},
  {"log1p", {}, 1, Computes::inexact, same, {{}, {}, "log1p({0})", "log1p_{t}({0})"},
   {nullptr, [](double a, double) { return std::log1p(a); }, complex_log1p},
   "log(1 + x), accurate near 0."},
  ANALYTIC("sin", sin, "The sine of an angle in radians."),
  ANALYTIC("cos", cos, "The cosine of an angle in radians."),
  ANALYTIC("tan", tan, "The tangent of an angle in radians."),
  ANALYTIC("arcsin", asin, "The inverse sine."),
  ANALYTIC("arccos", acos, "The inverse cosine."),
  ANALYTIC("arctan", atan, "The inverse tangent."),
  {"arctan2", {}, 2, Computes::inexact, same, reals("atan2({0}, {1})"),
   {nullptr, [](double a, double b) { return std::atan2(a, b); }}, "The inverse tangent of a / b, in the right quadrant."},
  ANALYTIC("sinh", sinh, "The hyperbolic sine."),
  ANALYTIC("cosh", cosh, "The hyperbolic cosine."),
  ANALYTIC("tanh", tanh, "The hyperbolic tangent."),
  {"hypot", {}, 2, Computes::inexact, same, reals("hypot({0}, {1})"),
   {nullptr, [](double a, double b) { return std::hypot(a, b); }}, "sqrt(a*a + b*b), without overflow."},
  {"floor", {}, 1, promoted, same, rounding("floor({0})"),
   {unchanged, [](double a, double) { return std::floor(a); }}, "The largest whole number that is not above x."},
  {"ceil", {}, 1, promoted, same, rounding("ceil({0})"),
   {unchanged, [](double a, double) { return std::ceil(a); }}, "The smallest whole number that is not below x."},
  {"rint", {}, 1, Computes::inexact, same, {{}, {}, "rint({0})", "rint({0})"},
   {nullptr, [](double a, double) { return std::rint(a); }, [](Complex a, Complex) { return Complex(std::rint(a.real()), std::rint(a.imag())); }},
   "The nearest whole number, as a float; halves go to the even one."},
  {"minimum", {}, 2, promoted, same, everywhere("minimum_{t}({0}, {1})"),
   on_all([](auto a, auto b) { return is_above(a, b) || is_nan(b) ? b : a; }), "The smaller of two items; NaN wins."},
  {"maximum", {}, 2, promoted, same, everywhere("maximum_{t}({0}, {1})"),
   on_all([](auto a, auto b) { return is_above(b, a) || is_nan(b) ? b : a; }), "The larger of two items; NaN wins."},
  {"where", {}, 3, choice, same, everywhere("{0} ? {1} : {2}"), {}, "a where the condition holds, else b."},
  {"isnan", {}, 1, promoted, boolean, everywhere("is_nan_{t}({0})"),
   on_floats([](auto a, auto) { return is_nan(a); }), "True for NaN."},
  {"isinf", {}, 1, promoted, boolean, {"0", "0", "isinf({0}) != 0", "isinf({0}.x) || isinf({0}.y)"},
   on_floats([](auto a, auto) { return std::isinf(std::real(a)) || std::isinf(std::imag(a)); }), "True for an infinity."},
  {"isfinite", {}, 1, promoted, boolean, {"1", "1", "isfinite({0}) != 0", "isfinite({0}.x) && isfinite({0}.y)"},
   on_floats([](auto a, auto) { return std::isfinite(std::real(a)) && std::isfinite(std::imag(a)); }),
   "True for all but NaN and the infinities."},
  {"real", {}, 1, promoted, real, ordered("{0}", "{0}.x"),
   on_floats([](auto a, auto) { return std::real(a); }, unchanged), "The real part."},
  {"imag", {}, 1, promoted, real, ordered("0", "{0}.y"),
   on_floats([](auto a, auto) { return std::imag(a); }, [](Wide, Wide) { return std::optional<Wide>(0); }), "The imaginary part."},
  {"conj", {}, 1, numeric, same, ordered("{0}", "({t})({0}.x, -{0}.y)"),
   {unchanged, [](double a, double) { return a; }, [](Complex a, Complex) { return std::conj(a); }}, "The complex conjugate."},
  {"angle", {}, 1, Computes::inexact, real, {{}, {}, "atan2(({t})0, {0})", "atan2({0}.y, {0}.x)"},
   on_floats([](auto a, auto) { return std::atan2(std::imag(a), std::real(a)); }), "The angle of a complex number, in radians."},
});
// clang-format on

}  // namespace

std::string_view KernelText::of(Kind kind) const {
  return std::array{boolean, integer, real, complex}.at(static_cast<std::size_t>(kind));
}

std::span<const Function> elementwise_functions() { return rows; }

const Function& elementwise_function(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Function*> index;
    for (const Function& row : rows) index.emplace(row.name, &row);
    return index;
  }();
  return *by_name.at(name);
}

}  // namespace tilecl::detail
