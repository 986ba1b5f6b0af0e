#include <tilecl/elementwise.hpp>

#include "host/ops/elementwise/elementwise.hpp"

namespace tilecl {

using detail::call;

Array operator-(const Array& x) { return call("negative", {x}); }
Array operator~(const Array& x) { return call("invert", {x}); }

Array operator+(const Operand& a, const Operand& b) { return call("add", {a, b}); }
Array operator-(const Operand& a, const Operand& b) { return call("subtract", {a, b}); }
Array operator*(const Operand& a, const Operand& b) { return call("multiply", {a, b}); }
Array operator/(const Operand& a, const Operand& b) { return call("divide", {a, b}); }
Array operator%(const Operand& a, const Operand& b) { return call("remainder", {a, b}); }
Array operator==(const Operand& a, const Operand& b) { return call("equal", {a, b}); }
Array operator!=(const Operand& a, const Operand& b) { return call("not_equal", {a, b}); }
Array operator<(const Operand& a, const Operand& b) { return call("less", {a, b}); }
Array operator<=(const Operand& a, const Operand& b) { return call("less_equal", {a, b}); }
Array operator>(const Operand& a, const Operand& b) { return call("greater", {a, b}); }
Array operator>=(const Operand& a, const Operand& b) { return call("greater_equal", {a, b}); }
Array operator&(const Operand& a, const Operand& b) { return call("bitwise_and", {a, b}); }
Array operator|(const Operand& a, const Operand& b) { return call("bitwise_or", {a, b}); }
Array operator^(const Operand& a, const Operand& b) { return call("bitwise_xor", {a, b}); }
Array operator<<(const Operand& a, const Operand& b) { return call("left_shift", {a, b}); }
Array operator>>(const Operand& a, const Operand& b) { return call("right_shift", {a, b}); }

Array floor_divide(const Operand& a, const Operand& b) { return call("floor_divide", {a, b}); }
Array power(const Operand& a, const Operand& b) { return call("power", {a, b}); }
Array arctan2(const Operand& a, const Operand& b) { return call("arctan2", {a, b}); }
Array hypot(const Operand& a, const Operand& b) { return call("hypot", {a, b}); }
Array minimum(const Operand& a, const Operand& b) { return call("minimum", {a, b}); }
Array maximum(const Operand& a, const Operand& b) { return call("maximum", {a, b}); }

Array abs(const Array& x) { return call("abs", {x}); }
Array sign(const Array& x) { return call("sign", {x}); }
Array sqrt(const Array& x) { return call("sqrt", {x}); }
Array exp(const Array& x) { return call("exp", {x}); }
Array expm1(const Array& x) { return call("expm1", {x}); }
Array log(const Array& x) { return call("log", {x}); }
Array log2(const Array& x) { return call("log2", {x}); }
Array log10(const Array& x) { return call("log10", {x}); }
Array log1p(const Array& x) { return call("log1p", {x}); }
Array sin(const Array& x) { return call("sin", {x}); }
Array cos(const Array& x) { return call("cos", {x}); }
Array tan(const Array& x) { return call("tan", {x}); }
Array arcsin(const Array& x) { return call("arcsin", {x}); }
Array arccos(const Array& x) { return call("arccos", {x}); }
Array arctan(const Array& x) { return call("arctan", {x}); }
Array sinh(const Array& x) { return call("sinh", {x}); }
Array cosh(const Array& x) { return call("cosh", {x}); }
Array tanh(const Array& x) { return call("tanh", {x}); }
Array floor(const Array& x) { return call("floor", {x}); }
Array ceil(const Array& x) { return call("ceil", {x}); }
Array isnan(const Array& x) { return call("isnan", {x}); }
Array isinf(const Array& x) { return call("isinf", {x}); }
Array isfinite(const Array& x) { return call("isfinite", {x}); }
Array real(const Array& x) { return call("real", {x}); }
Array imag(const Array& x) { return call("imag", {x}); }
Array conj(const Array& x) { return call("conj", {x}); }
Array angle(const Array& x) { return call("angle", {x}); }

Array where(const Operand& condition, const Operand& if_true, const Operand& if_false) {
  return call("where", {condition, if_true, if_false});
}

}  // namespace tilecl
