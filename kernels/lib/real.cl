// NumPy's rules for the floating-point type T, included once for each type in use.
// U is the unsigned type of the same size.

#define NAME(function) JOIN(function##_, T)

INLINE T NAME(highest)(void) { return INFINITY; }
INLINE T NAME(lowest)(void) { return -INFINITY; }
INLINE T NAME(one)(void) { return 1; }
INLINE bool NAME(is_nan)(T a) { return a != a; }
INLINE bool NAME(is_less)(T a, T b) { return a < b; }
INLINE T NAME(times)(T a, T b) { return a * b; }
INLINE int NAME(exponent_of)(T a) { return isfinite(a) && a != 0 ? ilogb(a) : 0; }
INLINE T NAME(scaled)(T a, int exponent) { return ldexp(a, exponent); }
INLINE T NAME(sign)(T a) { return a > 0 ? 1 : a < 0 ? -1 : a == 0 ? 0 : a; }

// NaN wins, and -0 is below +0, so that the order of the operands never shows in the result.
INLINE T NAME(minimum)(T a, T b) {
  const T either_sign = JOIN(as_, T)(JOIN(as_, U)(a) | JOIN(as_, U)(b));
  const T smaller = (a < b) | (a != a) ? a : b;
  return a == b ? either_sign : smaller;
}

INLINE T NAME(maximum)(T a, T b) {
  const T both_signs = JOIN(as_, T)(JOIN(as_, U)(a) & JOIN(as_, U)(b));
  const T larger = (a > b) | (a != a) ? a : b;
  return a == b ? both_signs : larger;
}

// The result has the divisor's sign.
INLINE T NAME(remainder)(T a, T b) {
  const T rest = fmod(a, b);
  if (rest == 0) return copysign((T)0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

// Agrees with the remainder, which floor(a / b) does not: 1 // 0.1 is 9.
INLINE T NAME(floor_divide)(T a, T b) {
  if (b == 0) return a / b;
  const T rest = fmod(a, b);
  const T quotient = rint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0));
  return quotient == 0 ? copysign((T)0, a / b) : quotient;
}

#undef NAME
#undef U
#undef T
