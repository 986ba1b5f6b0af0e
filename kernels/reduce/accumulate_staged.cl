// The form of reduce/accumulate.cl for columns of which some inputs are contiguous along the steps. The group
// turns each batch of those in local memory, for its STAGED_SLOTS slots. A pack is one item.

#define BATCH_ROWS (BATCH_STEPS * (GROUP / STAGED_SLOTS))
// The spare row puts the items of one step into different banks.
#define STAGED_ITEMS (STAGED_SLOTS * (BATCH_ROWS + 1))
#define EACH_STATE EACH_LANE

// Every work-item of the group has to call it. Those beyond the last slot repeat that.
INLINE void accumulate(const Operands* operands, Walk walk, States* totals) {
  const uint local_id = get_local_id(0);
  const uint worker = local_id / STAGED_SLOTS;
  const uint column = local_id % STAGED_SLOTS;
  reset(&totals->lanes[0]);
  for (uint top = walk.first - worker; top < walk.end; top += BATCH_ROWS) {
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint turn = 0; turn < BATCH_STEPS; ++turn) {
      const uint row = (turn * GROUP + local_id) % BATCH_ROWS;
      const uint slot = (turn * GROUP + local_id) / BATCH_ROWS;
      const Place place =
          locate(operands, min(top + row, walk.end - 1), min(walk.slot - column + slot, walk.last_slot));
#define STAGE(n, type) operands->staged##n[slot * (BATCH_ROWS + 1) + row] = fetch_##n(operands, place);
      EACH_STAGED(STAGE)
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // All loads come before the first use, so that they are in flight together.
    Item items[BATCH_STEPS];
    UNROLLED for (uint step = 0; step < BATCH_STEPS; ++step) {
      const uint row = worker + step * (GROUP / STAGED_SLOTS);
      Place place = locate(operands, min(top + row, walk.end - 1), min(walk.slot, walk.last_slot));
      place.staged = column * (BATCH_ROWS + 1) + row;
      items[step] = load_item(operands, place, 0);
    }
    State batch;
    reset(&batch);
    UNROLLED for (uint step = 0; step < BATCH_STEPS; ++step) {
      if (top + worker + step * (GROUP / STAGED_SLOTS) < walk.end) add(&batch, items[step], walk.stage);
    }
    merge(&totals->lanes[0], &batch, walk.stage);
  }
}
