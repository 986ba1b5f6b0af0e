// The form of reduce/accumulate.cl for reducers/exact_sum.h, which is a kernel's only reducer. An item's
// exponent picks its limb, which registers do not allow. So the limbs lie in the group's TempStorage until
// the walk ends, with the same limb of all work-items side by side.

#define EACH_STATE EACH_LANE if (lane == 0)
#define EACH_PACK UNROLLED for (int pack = 0; pack < UNROLL; ++pack) if (pack < steps)

#define LIMBS ((int)(sizeof(State) / sizeof(long)) - 1)
// That leaves room for the single steps at the end of a walk.
#define ITEMS_BETWEEN_CARRIES 128

INLINE void add_to_limbs(local long* limbs, OF(value_t, 0) value) {
  local long* limb = limbs + OF(limb_of, 0)(value) * GROUP;
  limb[0] += OF(low_part, 0)(value);
  if (OF(takes_two_limbs, 0)()) limb[GROUP] += OF(high_part, 0)(value);
}

INLINE void carry_limbs(local long* limbs) {
  long carry = 0;
  UNROLLED_BY(3) for (int limb = 0; limb + 1 < LIMBS; ++limb) {
    const long total = limbs[limb * GROUP] + carry;
    carry = total >> OF(limb_bits, 0)();
    limbs[limb * GROUP] = total & ((1L << OF(limb_bits, 0)()) - 1);
  }
  limbs[(LIMBS - 1) * GROUP] += carry;
}

#if SUMS_DOUBLES
// Items within 2^40 of the largest have an exact sum of two doubles, which spares them the limbs. This takes
// up to 32 items, and says whether they were such. `high` and `low` start so far above what is added to them
// that they keep their exponents, and so each difference here is exact.
INLINE bool add_as_pair(Item items[UNROLL][LANES], int steps, local long* limbs) {
  uint top_word = 64 << 20;
  EACH_PACK EACH_LANE top_word =
      max(top_word, OF(leading_word, 0)(items[pack][lane].OUTPUT_0) & (uint)INT_MAX);
  const ulong exponent = top_word >> 20;
  const double high_start = as_double((exponent + 7) << 52 | 1UL << 51);
  const double low_start = high_start * 0x1p-47;
  double high = high_start;
  double low = low_start;
  bool is_exact = exponent < 2032;
  EACH_PACK EACH_LANE {
    const double next_high = high + items[pack][lane].OUTPUT_0;
    const double rest = items[pack][lane].OUTPUT_0 - (next_high - high);
    const double next_low = low + rest;
    is_exact &= next_low - low == rest;
    high = next_high;
    low = next_low;
  }
  if (!is_exact) return false;
  add_to_limbs(limbs, high - high_start);
  add_to_limbs(limbs, low - low_start);
  return true;
}
#endif

// Adds up to UNROLL steps from `first` on, and returns the new sum of the items that are not finite.
INLINE OF(value_t, 0) add_steps(const Operands* operands, Walk walk, uint first, int steps, local long* limbs,
                                OF(value_t, 0) special) {
  Place places[UNROLL];
  EACH_PACK places[pack] = place_of(operands, walk.slot, first + pack * walk.stride);
#if HAS_SERIAL
  serial_t results[UNROLL][LANES];
  reduce_serially(operands, places, steps, results);
#endif

  // All loads come before the first use, so that they are in flight together.
  Item items[UNROLL][LANES];
  EACH_PACK load_whole_pack(operands, places[pack], items[pack]);
#if SUMS_DOUBLES
  if (steps * LANES > 2 && add_as_pair(items, steps, limbs)) return special;
#endif
  EACH_PACK EACH_LANE {
    add_to_limbs(limbs, items[pack][lane].OUTPUT_0);
    special = OF(with_special, 0)(special, items[pack][lane].OUTPUT_0);
  }
  return special;
}

// Adds the limbs of the workers that share a slot to those of the first, which gets their special sum too.
// Carried limbs have room for as many workers as the local memory has.
INLINE OF(value_t, 0) merge_limbs(local long* limbs, OF(value_t, 0) special, uint workers) {
  const uint spacing = COLUMNS ? GROUP / workers : 1;
  const uint worker = get_local_id(0) / spacing % workers;
  local OF(value_t, 0)* own_special = (local OF(value_t, 0)*)&limbs[LIMBS * GROUP];
  *own_special = special;
  for (uint stride = workers / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    local const long* other = limbs + stride * spacing;
    if (worker < stride) {
      UNROLLED_BY(5) for (int limb = 0; limb < LIMBS; ++limb) limbs[limb * GROUP] += other[limb * GROUP];
      *own_special += *(local const OF(value_t, 0)*)&other[LIMBS * GROUP];
    }
  }
  return *own_special;
}

// The first worker of each slot gets the state of them all. Every work-item of the group has to call it.
INLINE void accumulate(const Operands* operands, Walk walk, States* totals, local TempStorage* temp) {
  local long* limbs = (local long*)temp + get_local_id(0);
  for (int limb = 0; limb < LIMBS; ++limb) limbs[limb * GROUP] = 0;
  OF(value_t, 0) special = 0;
  uint first = walk.first;
  UNROLLED_BY(1)
  for (uint items = 0; first + (UNROLL - 1) * walk.stride < walk.end; first += UNROLL * walk.stride) {
    special = add_steps(operands, walk, first, UNROLL, limbs, special);
    items += UNROLL * LANES;
    if (items % ITEMS_BETWEEN_CARRIES == 0) carry_limbs(limbs);
  }
  UNROLLED_BY(1)
  for (; first < walk.end; first += walk.stride)
    special = add_steps(operands, walk, first, 1, limbs, special);
  carry_limbs(limbs);

  totals->lanes[0].state0.special = merge_limbs(limbs, special, walk.stride);
  barrier(CLK_LOCAL_MEM_FENCE);
  carry_limbs(limbs);
  UNROLLED_BY(5)
  for (int limb = 0; limb < LIMBS; ++limb) totals->lanes[0].state0.limbs[limb] = limbs[limb * GROUP];
}
