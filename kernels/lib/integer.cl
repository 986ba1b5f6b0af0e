// NumPy's rules for the integer type T, included once for each type in use. No input is undefined.
// U is the unsigned type, of at least 32 bits, in which T's arithmetic wraps.

#define NAME(function) JOIN(function##_, T)
#define BITS (8 * sizeof(T))
#define IS_SIGNED ((T)-1 < 0)

INLINE T NAME(highest)(void) { return IS_SIGNED ? (T)(((U)1 << (BITS - 1)) - 1) : (T)-1; }
INLINE T NAME(lowest)(void) { return (T)~NAME(highest)(); }
INLINE T NAME(one)(void) { return 1; }
INLINE bool NAME(is_nan)(T a) { return false; }
INLINE bool NAME(is_less)(T a, T b) { return a < b; }
INLINE T NAME(minimum)(T a, T b) { return a < b ? a : b; }
INLINE T NAME(maximum)(T a, T b) { return a > b ? a : b; }
INLINE U NAME(times)(U a, U b) { return a * b; }

INLINE T NAME(floor_divide)(T a, T b) {
  if (b == 0) return 0;
  if (IS_SIGNED && b == (T)-1) return (T)(0 - (U)a);
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

INLINE T NAME(remainder)(T a, T b) {
  if (b == 0 || (IS_SIGNED && b == (T)-1)) return 0;
  const T rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// A negative power is the fraction rounded towards zero.
INLINE T NAME(power)(T base, T exponent) {
  if (exponent < 0) return base == 1 || base == (T)-1 ? (exponent & 1 ? base : 1) : 0;
  U result = 1;
  for (U factor = base; exponent != 0; exponent >>= 1, factor *= factor) {
    if (exponent & 1) result *= factor;
  }
  return (T)result;
}

// OpenCL wraps the count; NumPy shifts everything out.
INLINE T NAME(left_shift)(T a, T count) { return (U)count < BITS ? (T)((U)a << count) : 0; }
INLINE T NAME(right_shift)(T a, T count) { return (U)count < BITS ? a >> count : a < 0 ? -1 : 0; }

#undef IS_SIGNED
#undef BITS
#undef NAME
#undef U
#undef T
