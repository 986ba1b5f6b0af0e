// DIVIDE and SQRT of real scalars, correctly rounded on every device, so that 41 / 41 is 1.
//
// OpenCL lets float32 division be 2.5 ulp off, and sqrt 3. Where the driver cannot do better, the host
// defines INEXACT_DIVISION. The driver's result then serves as an estimate, and its remainder corrects it.
// Remainders are taken in integers, since such a driver may also flush denormals or lack a fast fma.

#ifdef INEXACT_DIVISION

// An unpacked float has the magnitude digits * 2^exponent.
typedef struct {
  uint digits;
  int exponent;
} Unpacked;

INLINE uint magnitude_bits(float a) { return as_uint(a) & 0x7FFFFFFF; }
INLINE bool is_finite_nonzero(float a) { return magnitude_bits(a) - 1 < 0x7F7FFFFF; }

// Returns 24 significant bits in `digits`, for a denormal too.
INLINE Unpacked unpacked(float a) {
  const int field = max((int)(magnitude_bits(a) >> 23), 1);
  const uint digits = magnitude_bits(a) - ((field - 1) << 23);
  const int shift = clz(digits) - 8;
  const Unpacked number = {digits << shift, field - 150 - shift};
  return number;
}

// Returns the bits of the float nearest to a number of 25 binary digits. `is_truncated` says that the exact
// number is a little larger.
INLINE uint nearest_bits(uint digits, int exponent, bool is_truncated) {
  const int field = exponent + 151;
  if (field > 254) return 0x7F800000;
  const int dropped = clamp(2 - field, 1, 26);
  const uint tips_a_tie = is_truncated | ((digits >> dropped) & 1);
  return ((max(field, 1) - 1) << 23) + ((digits + (1U << (dropped - 1)) - 1 + tips_a_tie) >> dropped);
}

// Beside a zero, an infinity or NaN, only the sign of another number matters.
INLINE float sign_if_ordinary(float a) {
  return is_finite_nonzero(a) ? as_float((as_uint(a) & 0x80000000) | as_uint(1.0f)) : a;
}

INLINE float rounded_quotient(float a, float b) {
  if (!is_finite_nonzero(a) || !is_finite_nonzero(b)) return sign_if_ordinary(a) / sign_if_ordinary(b);
  const Unpacked dividend = unpacked(a);
  const Unpacked divisor = unpacked(b);
  const int shift = dividend.digits < divisor.digits ? 25 : 24;
  const float reciprocal = 1.0f / divisor.digits;
  uint digits = (float)dividend.digits * (1 << shift) * reciprocal;
  // The terms of a remainder wrap, but the remainder itself is small.
  const uint wanted = dividend.digits << shift;
  digits += (int)rint(as_int(wanted - digits * divisor.digits) * reciprocal);
  const int rest = as_int(wanted - digits * divisor.digits);
  const uint bits =
      nearest_bits(digits - (rest < 0), dividend.exponent - divisor.exponent - shift, rest != 0);
  return as_float(bits | ((as_uint(a) ^ as_uint(b)) & 0x80000000));
}

INLINE float rounded_root(float a) {
  if (!is_finite_nonzero(a) || as_int(a) < 0) return sqrt(sign_if_ordinary(a));
  const Unpacked square = unpacked(a);
  const int shift = 26 - (square.exponent & 1);
  uint digits = sqrt((float)square.digits * (1 << shift));
  const uint wanted = square.digits << shift;
  digits += (int)rint(as_int(wanted - digits * digits) / (2.0f * digits));
  const int rest = as_int(wanted - digits * digits);
  return as_float(nearest_bits(digits - (rest < 0), (square.exponent - shift) / 2, rest != 0));
}

#define DIVIDE(a, b) (sizeof((a) / (b)) == 4 ? rounded_quotient(a, b) : (a) / (b))
#define SQRT(a) (sizeof(a) == 4 ? rounded_root(a) : sqrt(a))
#else
#define DIVIDE(a, b) ((a) / (b))
#define SQRT(a) sqrt(a)
#endif
