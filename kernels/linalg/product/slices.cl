// A float is the sum of three bfloat16 slices, each of which is the nearest to what the earlier ones leave.
// With SLICES of 3, the six largest products of slices give a float's accuracy; 2 and 1 give 16 and 8 bits.
// With 0, operands are multiplied as they are.

#if SLICES
// Takes the next slice off two floats, and returns both slices in a word.
INLINE uint cut_slice(float* rests, int slice, uint* lost_bits) {
  if (slice == 2) {
    // What is left fits, unless it reaches below bfloat16's denormals.
    *lost_bits |= as_uint(rests[0]) | as_uint(rests[1]);
    return as_uint((ushort2)(as_ushort2(rests[0]).y, as_ushort2(rests[1]).y));
  }
  const uint pair = nearest_bfloat16_pair(rests[0], rests[1]);
  rests[0] -= as_float(pair << 16);
  rests[1] -= as_float(pair & 0xffff0000);
  return pair;
}
#endif

typedef struct {
  Sums leading;
  Sums rest;  // Of the smaller products, with three slices.
} Accumulator;

#define EACH_SUM UNROLLED for (int at = 0; at < UNIT_SUMS; ++at)

INLINE Sums no_sums(void) {
  Sums none;
  EACH_SUM none.items[at] = 0;
  return none;
}

INLINE void accumulate(Accumulator* sums, const Left* left, const Right* right) {
#if SLICES == 3
  // Matrix units round towards zero, so the leading product is added outside them.
  const Sums leading = multiply_add(no_sums(), left[0], right[0]);
  sums->rest = multiply_add(sums->rest, left[0], right[1]);
  sums->rest = multiply_add(sums->rest, left[0], right[2]);
  sums->rest = multiply_add(sums->rest, left[1], right[1]);
  sums->rest = multiply_add(sums->rest, left[1], right[0]);
  sums->rest = multiply_add(sums->rest, left[2], right[0]);
  EACH_SUM sums->leading.items[at] += leading.items[at];
#else
#if SLICES == 2
  sums->leading = multiply_add(sums->leading, left[0], right[1]);
  sums->leading = multiply_add(sums->leading, left[1], right[0]);
#endif
  sums->leading = multiply_add(sums->leading, left[0], right[0]);
#endif
}

INLINE value_t total_of(const Accumulator* sums, int at) {
  return SLICES == 3 ? sums->leading.items[at] + sums->rest.items[at] : sums->leading.items[at];
}

// Slicing turns an infinity into NaN, and the smaller products of a tiny sum would underflow.
INLINE bool is_doubtful(value_t sum) { return !isfinite(sum) || (sum != 0 && fabs(sum) < 0x1p-100f); }
