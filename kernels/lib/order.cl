// Sorts move a key as its raw bits, raw_t, and order it by an unsigned rank_t. `flip` turns the sign bit of
// signed integers, and all the bits for a descending order. host/ops/key_order.cpp does the same.

#define RAW_BITS (8 * (int)sizeof(raw_t))

INLINE rank_t rank_of(raw_t raw, rank_t flip) {
#if IS_REAL
  // -0 is +0, and NaN is last in either direction.
  const rank_t sign = (rank_t)1 << (RAW_BITS - 1);
  const rank_t infinity = RAW_BITS == 32 ? 0x7F800000 : (rank_t)0x7FF0000000000000;
  if ((raw & ~sign) > infinity) return ~(rank_t)0;
  return (raw > sign ? ~raw : raw | sign) ^ flip;
#else
  return raw ^ flip;
#endif
}

// A key that nothing sorts after.
INLINE raw_t last_key(rank_t flip) { return IS_REAL ? ~(rank_t)0 : ~flip; }

#define DIGITS 256

INLINE uint digit_of(raw_t raw, rank_t flip, uint shift) {
  return (uint)(rank_of(raw, flip) >> shift) % DIGITS;
}
