// exp, log, sin and cos of the floating-point type T, whose unsigned type of the same size is U. lib/real.cl
// includes this file.
//
// Where the driver's own are calls that keep a pack's lanes out of vector instructions, the host defines
// SCALAR_LIBRARY. The forms here have no branches and no tables, and are within 2 ulp.

#ifndef SCALAR_LIBRARY
INLINE T NAME(exp)(T x) { return exp(x); }
INLINE T NAME(log)(T x) { return log(x); }
INLINE T NAME(sin)(T x) { return sin(x); }
INLINE T NAME(cos)(T x) { return cos(x); }
#else
#define BITS_OF JOIN(as_, U)
#define FROM_BITS JOIN(as_, T)
#define float_is_single 1
#define double_is_single 0

// The logarithm of 2 is split so that the product of its head and any exponent is exact. A number that is
// added to SHIFTER lands in the low bits of the sum, rounded to a whole one.
#if JOIN(T, _is_single)
#define FRACTION_BITS 23
#define BIAS 127
#define LN2_HEAD 0x1.62ep-1f
#define LN2_TAIL 3.19461849e-5f
#define ROOT_OF_HALF 0.70710678f
#define SHIFTER 0x1.8p23f
#define EXP_REACH 105
#define EXP_DEGREE 7
#define LOG_TERMS 4
#else
#define FRACTION_BITS 52
#define BIAS 1023
#define LN2_HEAD 0x1.62e42feep-1
#define LN2_TAIL 0x1.a39ef35793c76p-33
#define ROOT_OF_HALF 0.70710678
#define SHIFTER 0x1.8p52
#define EXP_REACH 746
#define EXP_DEGREE 13
#define LOG_TERMS 10
#endif

// e^x is 2^n * e^r, with r within half the logarithm of 2, where Taylor's series is short.
INLINE T NAME(exp)(T x) {
  const T above = x < -EXP_REACH ? -EXP_REACH : x;
  const T within = above > EXP_REACH ? EXP_REACH : above;
  const T shifted = within * (1 / (LN2_HEAD + LN2_TAIL)) + SHIFTER;
  const T n = shifted - SHIFTER;
  const T r = within - n * LN2_HEAD - n * LN2_TAIL;

  T factorial = 1;
  UNROLLED for (int power = 2; power <= EXP_DEGREE; ++power) factorial *= power;
  T series = 1 / factorial;
  UNROLLED for (int power = EXP_DEGREE; power > 2; --power) series = series * r + 1 / (factorial /= power);

  // Two factors reach the denormals and infinity, which one exponent field cannot.
  const U both_fields = BITS_OF(shifted) - (BITS_OF(SHIFTER) - 2 * BIAS);
  const U field = both_fields / 2;
  return (1 + (r + r * r * series)) * FROM_BITS(field << FRACTION_BITS) *
         FROM_BITS((both_fields - field) << FRACTION_BITS);
}

// x is 2^n * (1 + f), with 1 + f within a factor of the root of 2 from 1. With s = f / (2 + f), the logarithm
// of that is 2 * (s + s^3 / 3 + s^5 / 5 + ...), in which 2 * s is f - s * f.
INLINE T NAME(log)(T x) {
  const bool is_denormal = x < FROM_BITS((U)1 << FRACTION_BITS);
  const U bits = BITS_OF(x * (is_denormal ? (T)0x1p54f : 1)) + (BITS_OF((T)1) - BITS_OF(ROOT_OF_HALF));
  const T n = FROM_BITS(BITS_OF(SHIFTER) + (bits >> FRACTION_BITS)) -
              (is_denormal ? SHIFTER + BIAS + 54 : SHIFTER + BIAS);
  const T f = FROM_BITS((bits & (((U)1 << FRACTION_BITS) - 1)) + BITS_OF(ROOT_OF_HALF)) - 1;
  const T s = f / (2 + f);

  T series = (T)2 / (2 * LOG_TERMS + 1);
  UNROLLED for (int term = LOG_TERMS - 1; term > 0; --term) series = series * (s * s) + (T)2 / (2 * term + 1);
  const T result = n * LN2_HEAD + (f - (s * (f - s * s * series) - n * LN2_TAIL));

  const T special = x == 0 ? -INFINITY : x < 0 ? NAN : x;
  return (x > 0) & (x < INFINITY) ? result : special;
}

#if JOIN(T, _is_single)
// Returns one of five words, without an index that would need a table.
INLINE uint word_among(uint place, uint first, uint second, uint third, uint fourth, uint fifth) {
  uint word = place > 0 ? second : first;
  word = place > 1 ? third : word;
  word = place > 2 ? fourth : word;
  return place > 3 ? fifth : word;
}

// Returns an angle of at least 0.5, given by its bits, as a fraction of a turn in 64 bits. As in Payne and
// Hanek's reduction, its exponent picks the 96 bits of 2 / pi that neither give whole turns nor are too small
// to matter.
INLINE ulong fraction_of_turn(uint bits) {
  const uint start = (bits >> 23) - 120;
  const uint place = start / 32;
  const uint a = word_among(place, 0, 0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0);
  const uint b = word_among(place, 0xA2F9836E, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599);
  const uint c = word_among(place, 0x4E441529, 0xFC2757D1, 0xF534DDC0, 0xDB629599, 0x3C439041);
  const uint d = word_among(place, 0xFC2757D1, 0xF534DDC0, 0xDB629599, 0x3C439041, 0xFE5163AB);
  const uint shift = start % 32;
  const uint high = a << shift | b >> 1 >> (31 - shift);
  const uint middle = b << shift | c >> 1 >> (31 - shift);
  const uint low = c << shift | d >> 1 >> (31 - shift);
  const uint digits = (bits & 0x7FFFFF) | 0x800000;
  return ((ulong)(digits * high) << 32) + (ulong)digits * middle + ((ulong)digits * low >> 32);
}

// Returns the sine of |x| plus so many quarter turns.
INLINE float sine_after_quarters(float x, uint quarters) {
  const uint bits = as_uint(x) & 0x7FFFFFFF;
  const ulong turn = fraction_of_turn(bits);

  // The distance to the nearest quarter becomes radians in pieces, of which the largest product is exact.
  const uint is_before = (uint)(turn >> 61) & 1;
  const ulong distance = (turn ^ -(ulong)is_before) << 2;
  const float head = (int)(distance >> 52) * 0x1p-12f;
  const float tail = (int)(distance >> 28 & 0xFFFFFF) * 0x1p-36f + (int)(distance >> 4 & 0xFFFFFF) * 0x1p-60f;
  const float reduced = head * 1.5703125f + (head * 4.83826795e-4f + tail * M_PI_2_F);
  const bool is_small = as_float(bits) < 0.75f;
  const float r = is_small ? as_float(bits) : as_float(as_uint(reduced) | is_before << 31);
  const uint quarter = quarters + (is_small ? 0 : (uint)(turn >> 62) + is_before);

  const float z = r * r;
  const float sine = r + r * z * (-1.0f / 6 + z * (1.0f / 120 + z * (-1.0f / 5040 + z * (1.0f / 362880))));
  const float cosine =
      1 + z * (-0.5f + z * (1.0f / 24 + z * (-1.0f / 720 + z * (1.0f / 40320 + z * (-1.0f / 3628800)))));
  const float result = as_float(as_uint(quarter & 1 ? cosine : sine) ^ (quarter & 2) << 30);
  return bits < 0x7F800000 ? result : NAN;
}

INLINE T NAME(sin)(T x) { return as_float(as_uint(sine_after_quarters(x, 0)) ^ (as_uint(x) & 0x80000000)); }
INLINE T NAME(cos)(T x) { return sine_after_quarters(x, 1); }
#else
INLINE T NAME(sin)(T x) { return sin(x); }
INLINE T NAME(cos)(T x) { return cos(x); }
#endif

#undef FRACTION_BITS
#undef BIAS
#undef LN2_HEAD
#undef LN2_TAIL
#undef ROOT_OF_HALF
#undef SHIFTER
#undef EXP_REACH
#undef EXP_DEGREE
#undef LOG_TERMS
#endif
