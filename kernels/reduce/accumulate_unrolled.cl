// The form of reduce/accumulate.cl whose states stay in registers, as a GPU needs.

#define EACH_STATE EACH_LANE if (lane < STATES)

INLINE void clear(States* states) { EACH_STATE reset(&states->lanes[lane]); }

INLINE void load_step(const Operands* operands, Place place, Item* items) {
#if COLUMNS
  load_pack(operands, place, items);
#else
  load_whole_pack(operands, place, items);
#endif
}

INLINE void store_step(const Operands* operands, Place place, const Item* items) {
#if HAS_TARGET && COLUMNS
  store_pack(operands, place, items);
#elif HAS_TARGET
  store_whole_pack(operands, place, items);
#endif
}

INLINE void add_pack(States* batch, const Item* items, int stage) {
  EACH_LANE add(&batch->lanes[lane % STATES], items[lane], stage);
}

INLINE void merge_batch(States* totals, const States* batch, int stage) {
  EACH_STATE merge(&totals->lanes[lane], &batch->lanes[lane], stage);
}

// Adds up to UNROLL steps from `first` on to the batch of each member.
INLINE void add_steps(const Operands* operands, Walk walk, uint first, int steps, States* batches) {
#define EACH_PACK UNROLLED for (int pack = 0; pack < UNROLL * PATCH; ++pack) if (pack < steps * PATCH)
  Place places[UNROLL * PATCH];
  EACH_PACK places[pack] =
      member_of(place_of(operands, walk.slot, first + pack / PATCH * walk.stride), pack % PATCH);
#if HAS_SERIAL
  serial_t results[UNROLL * PATCH][LANES];
  reduce_serially(operands, places, steps * PATCH, results);
#endif

  // All loads come before the first use, so that they are in flight together.
  Item items[UNROLL * PATCH][LANES];
  EACH_PACK load_step(operands, places[pack], items[pack]);
  EACH_PACK {
    add_pack(&batches[pack % PATCH], items[pack], walk.stage);
    if (walk.stores && !is_repeat(places[pack])) store_step(operands, places[pack], items[pack]);
  }
}

INLINE void accumulate(const Operands* operands, Walk walk, States* totals) {
  EACH_MEMBER clear(&totals[member]);
  States batches[PATCH];
  uint first = walk.first;
  while (first + (BATCH_STEPS - 1) * walk.stride < walk.end) {
    EACH_MEMBER clear(&batches[member]);
#if HAS_SERIAL || PATCH > 1
    UNROLLED_BY(1)
#endif
    for (int done = 0; done < BATCH_STEPS; done += UNROLL, first += UNROLL * walk.stride)
      add_steps(operands, walk, first, UNROLL, batches);
    EACH_MEMBER merge_batch(&totals[member], &batches[member], walk.stage);
  }

  EACH_MEMBER clear(&batches[member]);
  UNROLLED_BY(1) for (; first < walk.end; first += walk.stride) add_steps(operands, walk, first, 1, batches);
  EACH_MEMBER merge_batch(&totals[member], &batches[member], walk.stage);
}
