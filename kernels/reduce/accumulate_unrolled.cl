// The form of reduce/accumulate.cl whose states stay in registers, as a GPU needs.

#define EACH_STATE EACH_LANE if (lane < STATES)

INLINE void clear(States* states) { EACH_STATE reset(&states->lanes[lane]); }

INLINE void load_step(const Operands* operands, uint slot, uint step, Item* items) {
#if COLUMNS
  load_pack(operands, place_of(operands, slot, step), items);
#else
  load_whole_pack(operands, place_of(operands, slot, step), items);
#endif
}

INLINE void store_step(const Operands* operands, uint slot, uint step, const Item* items) {
#if HAS_TARGET && COLUMNS
  store_pack(operands, place_of(operands, slot, step), items);
#elif HAS_TARGET
  store_whole_pack(operands, place_of(operands, slot, step), items);
#endif
}

INLINE void add_pack(States* batch, const Item* items, int stage) {
  EACH_LANE add(&batch->lanes[lane % STATES], items[lane], stage);
}

INLINE void merge_batch(States* totals, const States* batch, int stage) {
  EACH_STATE merge(&totals->lanes[lane], &batch->lanes[lane], stage);
}

INLINE void accumulate(const Operands* operands, Walk walk, States* totals) {
  clear(totals);
  States batch;
  uint first = walk.first;
  while (first + (BATCH_STEPS - 1) * walk.stride < walk.end) {
    clear(&batch);
    for (int done = 0; done < BATCH_STEPS; done += UNROLL, first += UNROLL * walk.stride) {
      // All loads come before the first use, so that they are in flight together.
      Item items[UNROLL][LANES];
      UNROLLED for (int step = 0; step < UNROLL; ++step)
          load_step(operands, walk.slot, first + step * walk.stride, items[step]);
      UNROLLED for (int step = 0; step < UNROLL; ++step) {
        add_pack(&batch, items[step], walk.stage);
        if (walk.stores) store_step(operands, walk.slot, first + step * walk.stride, items[step]);
      }
    }
    merge_batch(totals, &batch, walk.stage);
  }

  clear(&batch);
  UNROLLED_BY(1) for (; first < walk.end; first += walk.stride) {
    Item items[LANES];
    load_step(operands, walk.slot, first, items);
    add_pack(&batch, items, walk.stage);
    if (walk.stores) store_step(operands, walk.slot, first, items);
  }
  merge_batch(totals, &batch, walk.stage);
}
