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
INLINE U NAME(bits_of)(T a) { return JOIN(as_, U)(a); }
INLINE T NAME(sign)(T a) { return a > 0 ? 1 : a < 0 ? -1 : a == 0 ? 0 : a; }
INLINE T NAME(divide_parts)(T a, T b) { return DIVIDE(a, b); }

#include "lib/elementary.cl"

// NaN wins in minimum and maximum, and -0 is below +0, so that the order of the operands never shows in the
// result.
#ifdef KEEPS_DENORMALS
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
#else
// Orders numbers by their bits, so denormals differ even where the device flushes them. It is undefined for
// equal bits and for NaN.
INLINE bool NAME(is_above)(T a, T b) {
  const U a_bits = JOIN(as_, U)(a);
  const U b_bits = JOIN(as_, U)(b);
  return (a_bits > b_bits) != ((a_bits | b_bits) >> (8 * sizeof(T) - 1) != 0);
}

// Gives one operand with all its bits: a NaN if there is one, and otherwise the one that is asked for.
INLINE T NAME(nan_or_chosen)(T a, T b, bool takes_a) {
  return JOIN(as_, T)((a != a) | ((b == b) & takes_a) ? JOIN(as_, U)(a) : JOIN(as_, U)(b));
}

INLINE T NAME(minimum)(T a, T b) { return NAME(nan_or_chosen)(a, b, NAME(is_above)(b, a)); }
INLINE T NAME(maximum)(T a, T b) { return NAME(nan_or_chosen)(a, b, NAME(is_above)(a, b)); }
#endif

// The result has the divisor's sign.
INLINE T NAME(remainder)(T a, T b) {
  const T rest = fmod(a, b);
  if (rest == 0) return copysign((T)0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

// The quotient agrees with the remainder, which floor(a / b) does not: 1 // 0.1 is 9.
INLINE T NAME(floor_divide)(T a, T b) {
  if (b == 0) return a / b;
  const T rest = fmod(a, b);
  const T quotient = rint(DIVIDE(a - rest, b)) - (rest != 0 && (rest < 0) != (b < 0));
  return quotient == 0 ? copysign((T)0, a / b) : quotient;
}

#undef NAME
#undef U
#undef T
