#pragma once

#include <optional>
#include <tilecl/array.hpp>

// NumPy 2's functions, broadcasting and type promotion. At least one operand has to be an array.
namespace tilecl {

/// From float to integer it saturates, and NaN gives 0.
TILECL_API Array astype(const Array& x, DType dtype);

TILECL_API Array operator-(const Array& x);
TILECL_API Array operator~(const Array& x);

// As in Python, / always divides exactly and % takes the sign of the divisor.
TILECL_API Array operator+(const Operand& a, const Operand& b);
TILECL_API Array operator-(const Operand& a, const Operand& b);
TILECL_API Array operator*(const Operand& a, const Operand& b);
TILECL_API Array operator/(const Operand& a, const Operand& b);
TILECL_API Array operator%(const Operand& a, const Operand& b);
TILECL_API Array operator==(const Operand& a, const Operand& b);
TILECL_API Array operator!=(const Operand& a, const Operand& b);
TILECL_API Array operator<(const Operand& a, const Operand& b);
TILECL_API Array operator<=(const Operand& a, const Operand& b);
TILECL_API Array operator>(const Operand& a, const Operand& b);
TILECL_API Array operator>=(const Operand& a, const Operand& b);
TILECL_API Array operator&(const Operand& a, const Operand& b);
TILECL_API Array operator|(const Operand& a, const Operand& b);
TILECL_API Array operator^(const Operand& a, const Operand& b);
TILECL_API Array operator<<(const Operand& a, const Operand& b);
TILECL_API Array operator>>(const Operand& a, const Operand& b);

TILECL_API Array floor_divide(const Operand& a, const Operand& b);
TILECL_API Array power(const Operand& a, const Operand& b);
TILECL_API Array arctan2(const Operand& a, const Operand& b);
TILECL_API Array hypot(const Operand& a, const Operand& b);
TILECL_API Array nextafter(const Operand& a, const Operand& b);
TILECL_API Array copysign(const Operand& a, const Operand& b);
TILECL_API Array minimum(const Operand& a, const Operand& b);
TILECL_API Array maximum(const Operand& a, const Operand& b);

TILECL_API Array abs(const Array& x);
TILECL_API Array sign(const Array& x);
TILECL_API Array sqrt(const Array& x);
TILECL_API Array exp(const Array& x);
TILECL_API Array expm1(const Array& x);
TILECL_API Array log(const Array& x);
TILECL_API Array log2(const Array& x);
TILECL_API Array log10(const Array& x);
TILECL_API Array log1p(const Array& x);
TILECL_API Array sin(const Array& x);
TILECL_API Array cos(const Array& x);
TILECL_API Array tan(const Array& x);
TILECL_API Array arcsin(const Array& x);
TILECL_API Array arccos(const Array& x);
TILECL_API Array arctan(const Array& x);
TILECL_API Array sinh(const Array& x);
TILECL_API Array cosh(const Array& x);
TILECL_API Array tanh(const Array& x);
TILECL_API Array arcsinh(const Array& x);
TILECL_API Array arccosh(const Array& x);
TILECL_API Array arctanh(const Array& x);
TILECL_API Array exp2(const Array& x);
TILECL_API Array cbrt(const Array& x);
TILECL_API Array erf(const Array& x);
TILECL_API Array erfc(const Array& x);
TILECL_API Array gammaln(const Array& x);
TILECL_API Array signbit(const Array& x);
TILECL_API Array trunc(const Array& x);
TILECL_API Array floor(const Array& x);
TILECL_API Array ceil(const Array& x);
TILECL_API Array isnan(const Array& x);
TILECL_API Array isinf(const Array& x);
TILECL_API Array isfinite(const Array& x);
TILECL_API Array real(const Array& x);
TILECL_API Array imag(const Array& x);
TILECL_API Array conj(const Array& x);
TILECL_API Array angle(const Array& x);

/// Halves go to the even neighbour.
TILECL_API Array round(const Array& x, int decimals = 0);
TILECL_API Array clip(const Operand& x, const std::optional<Operand>& low,
                      const std::optional<Operand>& high);
TILECL_API Array where(const Operand& condition, const Operand& if_true, const Operand& if_false);

}  // namespace tilecl
