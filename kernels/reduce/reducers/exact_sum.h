// The correctly rounded sum of real floats. Its state is a fixed-point number that spans the whole type, in
// integers alone, so that it depends on no order and on no device's handling of denormals.
//
// An item is its significand, shifted left by its exponent field. Limb i holds the LIMB_BITS bits from
// i * LIMB_BITS on, and has room above them for 255 items before it has to carry. The last one has the sign.
#define IS_SINGLE (sizeof(value_t) == 4)
#define FRACTION_BITS (IS_SINGLE ? 23 : 52)
#define LAST_EXPONENT (IS_SINGLE ? 255 : 2047)
#define LIMB_BITS (IS_SINGLE ? 32 : 54)
#define LIMBS (IS_SINGLE ? 10 : 40)
#define EACH_LIMB UNROLLED_BY((IS_SINGLE ? LIMBS : 1)) for (int limb = 0; limb < LIMBS; ++limb)

typedef struct {
  long limbs[LIMBS];
  value_t special;  // The sum of the items that are not finite. Unless it is 0, the limbs mean nothing.
  PADDING
} State;

INLINE State identity(void) {
  const State none = {{0}, 0};
  return none;
}

INLINE int limb_bits(void) { return LIMB_BITS; }
INLINE bool takes_two_limbs(void) { return !IS_SINGLE; }

INLINE uint leading_word(value_t value) { return (uint)(BITS_OF(value) >> (IS_SINGLE ? 0 : 32)); }

// A denormal has the shift of the least normal numbers, without their leading bit.
INLINE uint shift_of(value_t value) {
  const uint exponent = (leading_word(value) & INT_MAX) >> FRACTION_BITS % 32;
  return exponent > 1 ? exponent : 1;
}

INLINE uint limb_of(value_t value) { return shift_of(value) / LIMB_BITS; }

// The significand's bits in the leading word.
INLINE int leading_bits(value_t value) {
  return (int)((leading_word(value) & INT_MAX) - ((shift_of(value) - 1) << FRACTION_BITS % 32));
}

INLINE long signed_significand(value_t value) {
  const long size = (long)((ulong)leading_bits(value) << 32 | (uint)BITS_OF(value));
  return (int)leading_word(value) < 0 ? -size : size;
}

// What the item adds to its limb.
INLINE long low_part(value_t value) {
  const uint shift = shift_of(value) % LIMB_BITS;
  if (!IS_SINGLE) return (long)((ulong)signed_significand(value) << shift & ((1UL << LIMB_BITS) - 1));
  // One widening multiply-add then shifts and adds. Both factors are negated, since an int holds only -2^31.
  const int negated = (int)leading_word(value) < 0 ? leading_bits(value) : -leading_bits(value);
  return (long)negated * (int)(UINT_MAX << shift);
}

// What it adds to the next one, if it takes two.
INLINE long high_part(value_t value) {
  return signed_significand(value) >> (LIMB_BITS - shift_of(value) % LIMB_BITS);
}

INLINE value_t with_special(value_t special, value_t value) {
  return fabs(value) < (value_t)INFINITY ? special : special + value;
}

INLINE State add(State state, value_t value, long position) {
  state.limbs[limb_of(value)] += low_part(value);
  if (takes_two_limbs()) state.limbs[limb_of(value) + 1] += high_part(value);
  state.special = with_special(state.special, value);
  return state;
}

// The limbs times `sign`, with all but the last between 0 and 2^LIMB_BITS.
INLINE State carried(State state, long sign) {
  long carry = 0;
  EACH_LIMB {
    const long total = state.limbs[limb] * sign + carry;
    carry = total >> LIMB_BITS;
    state.limbs[limb] = limb + 1 < LIMBS ? total & ((1L << LIMB_BITS) - 1) : total;
  }
  return state;
}

INLINE State merge(State state, PARTIAL partial) {
  EACH_LIMB state.limbs[limb] += partial.limbs[limb];
  state.special += partial.special;
  return carried(state, 1);
}

// The bits of the nearest float to a positive number. With to_odd, an inexact one has its last bit set, so
// that rounding it again to fewer bits gives the nearest of those.
INLINE ulong rounded_bits(State size) {
  // The place of the result's last bit is also its exponent field, or 1 for a denormal.
  int last = 1;
  EACH_LIMB {
    const int place = limb * LIMB_BITS + 63 - (int)clz((ulong)size.limbs[limb]) - FRACTION_BITS;
    if (size.limbs[limb] != 0 && place > 1) last = place;
  }
  // These end one bit below it.
  ulong kept = 0;
  bool has_more = false;
  EACH_LIMB {
    const ulong bits = (ulong)size.limbs[limb];
    const int shift = limb * LIMB_BITS - (last - 1);
    if (shift > -64 && shift < 64) kept |= shift >= 0 ? bits << shift : bits >> -shift;
    if (shift < 0) has_more = has_more || (shift > -64 ? bits << (64 + shift) : bits) != 0;
  }
  const ulong cut = ((ulong)(last - 1) << FRACTION_BITS) + (kept >> 1);
  const bool has_half = (kept & 1) != 0;
  if (to_odd) return has_half || has_more ? cut | 1 : cut;
  return has_half && (has_more || (cut & 1) != 0) ? cut + 1 : cut;
}

INLINE result_t finish(State state, real_t ddof) {
  const ulong infinity = (ulong)LAST_EXPONENT << FRACTION_BITS;
  // Devices disagree about the bits of a NaN that they make.
  if (is_nan(state.special)) return FROM_BITS(infinity | 1UL << (FRACTION_BITS - 1));
  if (state.special != 0) return state.special;
  const bool is_negative = carried(state, 1).limbs[LIMBS - 1] < 0;
  const ulong size = rounded_bits(carried(state, is_negative ? -1 : 1));
  return FROM_BITS((size < infinity ? size : infinity) | (ulong)is_negative << (IS_SINGLE ? 31 : 63));
}

#undef IS_SINGLE
#undef FRACTION_BITS
#undef LAST_EXPONENT
#undef LIMB_BITS
#undef LIMBS
#undef EACH_LIMB
