// Reduces rows, and goes on to compute with their results, as a softmax does. WORKERS work-items share a row,
// and combine its items in the order of reduce/fold.cl. Each of the STAGES goes over the row for some
// reducers, and a last walk stores the outputs.
//
// Every walk asks for the whole expression, of which the compiler keeps what is used. With KEPT_STEPS, the
// most steps of a worker, the walks are straight-line code, so it also keeps the loads and the shared terms
// in registers. Otherwise the row comes from the caches again.
#include "reduce/accumulate.cl"

typedef struct {
  uint number;
  uint worker;
  uint steps;   // Its whole packs.
  uint length;  // Its items.
  bool stores;  // It is false for the spare work-items of the last group, which repeat the last row.
} Row;

#if KEPT_STEPS && !LOOPS_OVER_LANES
#define EACH_STEP UNROLLED for (int step = 0; step < KEPT_STEPS; ++step)

// Only a worker's last step can lie beyond the row.
INLINE bool is_within(Walk walk, int step) {
  return step < KEPT_STEPS - 1 || walk.first + step * WORKERS < walk.end;
}

INLINE void load_row(const Operands* operands, Walk walk, Item items[KEPT_STEPS][LANES]) {
  EACH_STEP load_step(operands,
                      place_of(operands, walk.slot, is_within(walk, step) ? walk.first + step * WORKERS : 0),
                      items[step]);
}

INLINE void accumulate_row(const Operands* operands, Walk walk, States* totals) {
  Item items[KEPT_STEPS][LANES];
  load_row(operands, walk, items);
  clear(totals);
  States batch;
  EACH_STEP {
    if (step % BATCH_STEPS == 0) clear(&batch);
    if (is_within(walk, step)) add_pack(&batch, items[step], walk.stage);
    if ((step + 1) % BATCH_STEPS == 0 || step + 1 == KEPT_STEPS) merge_batch(totals, &batch, walk.stage);
  }
}

INLINE void store_row(const Operands* operands, Walk walk) {
  Item items[KEPT_STEPS][LANES];
  load_row(operands, walk, items);
  EACH_STEP if (is_within(walk, step))
      store_step(operands, place_of(operands, walk.slot, walk.first + step * WORKERS), items[step]);
}
#else
#define accumulate_row accumulate

INLINE void store_row(const Operands* operands, Walk walk) {
  for (uint step = walk.first; step < walk.end; step += WORKERS) {
    const Place place = place_of(operands, walk.slot, step);
#if HAS_TARGET && LOOPS_OVER_LANES
    map_lanes(operands, place, LANES);
#elif HAS_TARGET
    Item items[LANES];
    load_whole_pack(operands, place, items);
    store_whole_pack(operands, place, items);
#endif
  }
}
#endif

INLINE Walk walk_along(Row row, int stage) {
  const Walk walk = {row.number, row.worker, row.steps, WORKERS, stage, false};
  return walk;
}

// Gives all of the row's workers the results of the reducers in one stage, and stores those.
INLINE void reduce_stage(int stage, Row row, Operands* operands,
                         EACH_REDUCER(DESTINATION_PARAMETERS) local TempStorage* temp) {
  States totals;
  accumulate_row(operands, walk_along(row, stage), &totals);
  if (row.worker == 0) add_rest(operands, walk_along(row, stage), row.steps, row.length, &totals);
  merge_lanes(&totals, stage);
  State* total = &totals.lanes[0];

#define FINISH_ROW(n)                                                                                \
  if (STAGE_##n == stage) {                                                                          \
    if (WORKERS > 1) {                                                                               \
      OF(merge_across, n)(total->state##n, row.worker, WORKERS, 1, temp->states##n);                 \
      total->state##n = temp->states##n[get_local_id(0) - row.worker];                               \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    }                                                                                                \
    operands->row_result_##n = OF(finish, n)(total->state##n, ddof##n);                              \
    if (row.stores && row.worker == 0) results##n[first##n + row.number] = operands->row_result_##n; \
  }
  EACH_REDUCER(FINISH_ROW)
}

KERNEL void rows(uint first_group, uint count, uint steps, uint length,
                 EACH_REDUCER(DESTINATION_PARAMETERS) PARAMETERS) {
  Operands operands = {ARGUMENTS};
  local TempStorage temp;
  const uint number = (first_group + get_group_id(0)) * (GROUP / WORKERS) + get_local_id(0) / WORKERS;
  const Row row = {min(number, count - 1), get_local_id(0) % WORKERS, steps, length, number < count};

  // A loop might stay rolled, and then every stage would compute the whole expression.
#define REDUCE_STAGE(n) \
  if (n < STAGES) reduce_stage(n, row, &operands, EACH_REDUCER(DESTINATION_ARGUMENTS) & temp);
  REDUCE_STAGE(0)
  REDUCE_STAGE(1)
  REDUCE_STAGE(2)
  REDUCE_STAGE(3)

#if HAS_TARGET
  if (!row.stores) return;
  store_row(&operands, walk_along(row, STAGES));
  if (!WHOLE_PACKS && row.worker == 0)
    map_lanes(&operands, locate(&operands, row.number, steps), length - steps * LANES);
#endif
}
