// The element-wise functions. functions.cpp makes a Function of each row, and cpp_names.cpp its C++ name, which
// <tilecl/elementwise.hpp> declares.
//
// A row starts with NumPy's name, and for an operator its symbol. Then come the members of Function: the type in which it
// computes, the type that it yields, its OpenCL C for each kind of operand, its form for plain numbers and, unless it is
// an operator, its summary. One with an empty summary has no bare name in jobs.
//
//   UNARY, BINARY, TERNARY   a function of that many operands
//   PREFIX, INFIX            an operator of jobs and of C++
//   PYTHON_INFIX             an operator of jobs, which C++ lacks and calls by name
//   ANALYTIC                 a unary function that OpenCL C and the C++ library have under the second name
//   ELEMENTARY               such a function of one name, which kernels/lib/elementary.cl has for real types
//   INTERNAL                 a unary function without a C++ name

INFIX(add, +, promoted, same, {"{0} | {1}", "({u}){0} + ({u}){1}", "{0} + {1}", "{0} + {1}"},
  on_all([](auto a, auto b) { return a + b; }))
INFIX(subtract, -, promoted, same, {{}, "({u}){0} - ({u}){1}", "{0} - {1}", "{0} - {1}"},
  on_all([](auto a, auto b) { return a - b; }))
INFIX(multiply, *, promoted, same, {"{0} & {1}", "times_{t}({0}, {1})", "{0} * {1}", "times_{t}({0}, {1})"},
  on_floats([](auto a, auto b) { return a * b; }, times))
INFIX(divide, /, quotient, same, {{}, {}, "DIVIDE({0}, {1})", "divide_{t}({0}, {1})"},
  on_floats([](auto a, auto b) { return a / b; }))
PYTHON_INFIX(floor_divide, "//", numeric, same, {{}, "floor_divide_{t}({0}, {1})", "floor_divide_{t}({0}, {1})", {}},
  {floor_quotient, real_floor_quotient})
INFIX(remainder, %, numeric, same, {{}, "remainder_{t}({0}, {1})", "remainder_{t}({0}, {1})", {}},
  {modulo, real_modulo})
PYTHON_INFIX(power, "**", numeric, same, {{}, "power_{t}({0}, {1})", "pow({0}, {1})", "power_{t}({0}, {1})"},
  {whole_power, [](double a, double b) { return std::pow(a, b); }, complex_power})
PREFIX(negative, -, promoted, same, {{}, "0 - ({u}){0}", "-{0}", "-{0}"},
  on_all([](auto a, auto) { return -a; }))

INFIX(equal, ==, promoted, boolean, ordered("{0} == {1}", "is_equal_{t}({0}, {1})"),
  on_all([](auto a, auto b) { return a == b; }))
INFIX(not_equal, !=, promoted, boolean, ordered("{0} != {1}", "!is_equal_{t}({0}, {1})"),
  on_all([](auto a, auto b) { return a != b; }))
INFIX(less, <, promoted, boolean, everywhere("is_less_{t}({0}, {1})"),
  on_all([](auto a, auto b) { return is_less(a, b); }))
INFIX(greater, >, promoted, boolean, everywhere("is_less_{t}({1}, {0})"),
  on_all([](auto a, auto b) { return is_less(b, a); }))
INFIX(less_equal, <=, promoted, boolean, ordered("{0} <= {1}", "is_less_{t}({0}, {1}) || is_equal_{t}({0}, {1})"),
  on_all([](auto a, auto b) { return is_less(a, b) || a == b; }))
INFIX(greater_equal, >=, promoted, boolean, ordered("{0} >= {1}", "is_less_{t}({1}, {0}) || is_equal_{t}({0}, {1})"),
  on_all([](auto a, auto b) { return is_less(b, a) || a == b; }))

INFIX(bitwise_and, &, promoted, same, bitwise("{0} & {1}"), on_integers([](Wide a, Wide b) { return a & b; }))
INFIX(bitwise_or, |, promoted, same, bitwise("{0} | {1}"), on_integers([](Wide a, Wide b) { return a | b; }))
INFIX(bitwise_xor, ^, promoted, same, bitwise("{0} ^ {1}"), on_integers([](Wide a, Wide b) { return a ^ b; }))
PREFIX(invert, ~, promoted, same, {"!{0}", "~{0}", {}, {}}, on_integers([](Wide a, Wide) { return ~a; }))
INFIX(left_shift, <<, numeric, same, bitwise("left_shift_{t}({0}, {1})"), {shift_left})
INFIX(right_shift, >>, numeric, same, bitwise("right_shift_{t}({0}, {1})"), {shift_right})

UNARY(abs, promoted, real, {"{0}", "{0} < 0 ? 0 - ({u}){0} : {0}", "fabs({0})", "hypot({0}.x, {0}.y)"},
  on_all([](auto a, auto) { return magnitude(a); }), "The absolute value.")
UNARY(sign, promoted, same, {{}, "({0} > 0) - ({0} < 0)", "sign_{t}({0})", "sign_{t}({0})"},
  on_all([](auto a, auto) { return direction(a); }), "-1, 0 or 1; for a complex number, x / abs(x).")
UNARY(sqrt, Computes::inexact, same, {{}, {}, "SQRT({0})", "sqrt_{t}({0})"},
  on_floats([](auto a, auto) { return std::sqrt(a); }), "The square root.")
ELEMENTARY(exp, "e to the power x.")
UNARY(expm1, Computes::inexact, same, {{}, {}, "expm1({0})", "expm1_{t}({0})"},
  {nullptr, [](double a, double) { return std::expm1(a); }, complex_expm1},
  "exp(x) - 1, accurate near 0.")
ELEMENTARY(log, "The natural logarithm.")
UNARY(log2, Computes::inexact, same, {{}, {}, "log2({0})", "log_{t}({0}) / log(({r})2)"},
  {nullptr, [](double a, double) { return std::log2(a); }, [](Complex a, Complex) { return std::log(a) / std::numbers::ln2; }},
  "The logarithm to base 2.")
UNARY(log10, Computes::inexact, same, {{}, {}, "log10({0})", "log_{t}({0}) / log(({r})10)"},
  on_floats([](auto a, auto) { return std::log10(a); }), "The logarithm to base 10.")
UNARY(log1p, Computes::inexact, same, {{}, {}, "log1p({0})", "log1p_{t}({0})"},
  {nullptr, [](double a, double) { return std::log1p(a); }, complex_log1p},
  "log(1 + x), accurate near 0.")
ELEMENTARY(sin, "The sine of an angle in radians.")
ELEMENTARY(cos, "The cosine of an angle in radians.")
ANALYTIC(tan, tan, "The tangent of an angle in radians.")
ANALYTIC(arcsin, asin, "The inverse sine.")
ANALYTIC(arccos, acos, "The inverse cosine.")
ANALYTIC(arctan, atan, "The inverse tangent.")
BINARY(arctan2, Computes::inexact, same, reals("atan2({0}, {1})"),
  {nullptr, [](double a, double b) { return std::atan2(a, b); }}, "The inverse tangent of a / b, in the right quadrant.")
ANALYTIC(sinh, sinh, "The hyperbolic sine.")
ANALYTIC(cosh, cosh, "The hyperbolic cosine.")
ANALYTIC(tanh, tanh, "The hyperbolic tangent.")
ANALYTIC(arcsinh, asinh, "The inverse hyperbolic sine.")
ANALYTIC(arccosh, acosh, "The inverse hyperbolic cosine.")
ANALYTIC(arctanh, atanh, "The inverse hyperbolic tangent.")
UNARY(exp2, Computes::inexact, same, {{}, {}, "exp2({0})", "exp_{t}({0} * log(({r})2))"},
  {nullptr, [](double a, double) { return std::exp2(a); }, [](Complex a, Complex) { return std::exp(a * std::numbers::ln2); }},
  "2 to the power x.")
UNARY(cbrt, Computes::inexact, same, reals("cbrt({0})"), {nullptr, [](double a, double) { return std::cbrt(a); }}, "The cube root.")
BINARY(copysign, Computes::inexact, same, reals("copysign({0}, {1})"),
  {nullptr, [](double a, double b) { return std::copysign(a, b); }}, "The size of a with the sign of b.")
UNARY(signbit, promoted, boolean, {"0", "{0} < 0", "signbit({0}) != 0", {}},
  {nullptr, [](double a, double) { return std::signbit(a) ? 1.0 : 0.0; }}, "True where the sign is negative, as that of -0 is.")
UNARY(trunc, promoted, same, rounding("trunc({0})"),
  {unchanged, [](double a, double) { return std::trunc(a); }}, "The nearest whole number towards 0.")
UNARY(erf, Computes::inexact, same, reals("erf({0})"), {nullptr, [](double a, double) { return std::erf(a); }}, {})
UNARY(erfc, Computes::inexact, same, reals("erfc({0})"), {nullptr, [](double a, double) { return std::erfc(a); }}, {})
UNARY(gammaln, Computes::inexact, same, reals("isinf({0}) ? {0} : lgamma({0})"), {nullptr, log_gamma}, {})
BINARY(hypot, Computes::inexact, same, reals("hypot({0}, {1})"),
  {nullptr, [](double a, double b) { return std::hypot(a, b); }}, "sqrt(a*a + b*b), without overflow.")
BINARY(nextafter, Computes::inexact, same, reals("nextafter({0}, {1})"),
  {nullptr, [](double a, double b) { return std::nextafter(a, b); }}, "The next float after a, towards b.")
UNARY(floor, promoted, same, rounding("floor({0})"),
  {unchanged, [](double a, double) { return std::floor(a); }}, "The largest whole number that is not above x.")
UNARY(ceil, promoted, same, rounding("ceil({0})"),
  {unchanged, [](double a, double) { return std::ceil(a); }}, "The smallest whole number that is not below x.")
INTERNAL(rint, Computes::inexact, same, {{}, {}, "rint({0})", "rint({0})"},
  {nullptr, [](double a, double) { return std::rint(a); }, [](Complex a, Complex) { return Complex(std::rint(a.real()), std::rint(a.imag())); }},
  "The nearest whole number, as a float; halves go to the even one.")
BINARY(minimum, promoted, same, everywhere("minimum_{t}({0}, {1})"),
  on_all([](auto a, auto b) { return is_above(a, b) || is_nan(b) ? b : a; }), "The smaller of two items; NaN wins.")
BINARY(maximum, promoted, same, everywhere("maximum_{t}({0}, {1})"),
  on_all([](auto a, auto b) { return is_above(b, a) || is_nan(b) ? b : a; }), "The larger of two items; NaN wins.")
TERNARY(where, choice, same, everywhere("{0} ? {1} : {2}"), {}, "a where the condition holds, else b.")
UNARY(isnan, promoted, boolean, everywhere("is_nan_{t}({0})"),
  on_floats([](auto a, auto) { return is_nan(a); }), "True for NaN.")
UNARY(isinf, promoted, boolean, {"0", "0", "isinf({0}) != 0", "isinf({0}.x) || isinf({0}.y)"},
  on_floats([](auto a, auto) { return std::isinf(std::real(a)) || std::isinf(std::imag(a)); }), "True for an infinity.")
UNARY(isfinite, promoted, boolean, {"1", "1", "isfinite({0}) != 0", "isfinite({0}.x) && isfinite({0}.y)"},
  on_floats([](auto a, auto) { return std::isfinite(std::real(a)) && std::isfinite(std::imag(a)); }),
  "True for all but NaN and the infinities.")
UNARY(real, promoted, real, ordered("{0}", "{0}.x"),
  on_floats([](auto a, auto) { return std::real(a); }, unchanged), "The real part.")
UNARY(imag, promoted, real, ordered("0", "{0}.y"),
  on_floats([](auto a, auto) { return std::imag(a); }, [](Wide, Wide) { return std::optional<Wide>(0); }), "The imaginary part.")
UNARY(conj, numeric, same, ordered("{0}", "({t})({0}.x, -{0}.y)"),
  {unchanged, [](double a, double) { return a; }, [](Complex a, Complex) { return std::conj(a); }}, "The complex conjugate.")
UNARY(angle, Computes::inexact, real, {{}, {}, "atan2(({t})0, {0})", "atan2({0}.y, {0}.x)"},
  on_floats([](auto a, auto) { return std::atan2(std::imag(a), std::real(a)); }), "The angle of a complex number, in radians.")
