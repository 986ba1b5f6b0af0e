// Sorts move a key as its raw bits, raw_t, and compare its order-preserving bits, the unsigned ordered_t. The
// host defines both, and for floats IS_REAL and INFINITY_BITS. `flip` inverts the sign bit of signed
// integers, and all the bits for a descending order. host/ops/sort/key_order.cpp does the same.

#define RAW_BITS (8 * (int)sizeof(raw_t))

INLINE ordered_t ordered_bits(raw_t raw, ordered_t flip) {
#if IS_REAL
  // -0 sorts as +0, and NaN is last in either direction.
  const ordered_t sign = (ordered_t)1 << (RAW_BITS - 1);
  if ((raw & ~sign) > (ordered_t)INFINITY_BITS) return (raw_t) ~(ordered_t)0;
  return (raw > sign ? (raw_t)~raw : raw | sign) ^ flip;
#else
  return raw ^ flip;
#endif
}

// Returns an item with these ordered bits: +0 for either zero, and some NaN for all.
INLINE raw_t raw_bits(ordered_t ordered, ordered_t flip) {
  const ordered_t sign = (ordered_t)1 << (RAW_BITS - 1);
  ordered ^= flip;
  return !IS_REAL ? ordered : ordered >= sign ? ordered ^ sign : ~ordered;
}

// Returns a key that nothing sorts after, for padding.
INLINE raw_t last_key(ordered_t flip) { return IS_REAL ? ~(ordered_t)0 : ~flip; }

#define DIGITS 256

INLINE uint digit_of(raw_t raw, ordered_t flip, uint shift) {
  return (uint)(ordered_bits(raw, flip) >> shift) % DIGITS;
}
