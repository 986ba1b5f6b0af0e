// The form of reduce/accumulate.cl for a CPU, in loops over the lanes.

// Unrolled, the code for large states would take long to compile.
#define EACH_STATE \
  UNROLLED_BY((sizeof(State) <= 8 && !COLUMNS ? STATES : 1)) for (int lane = 0; lane < STATES; ++lane)

#define LANE_VALUE State
#define LANE_VALUES LaneStates
#define GET_LANE state_at
#define SET_LANE set_state
#include "lib/lane_words.cl"

INLINE void clear(LaneStates* states) {
  State none;
  reset(&none);
  FOR_LANES(LANES) set_state(states, lane, none);
}

INLINE void add_step(const Operands* operands, Walk walk, uint step, LaneStates* batch) {
  Place place = place_of(operands, walk.slot, step);
#if HAS_SERIAL
  serial_t results[1][LANES];
  reduce_serially(operands, &place, 1, results);
#endif
  const int lanes = COLUMNS ? lanes_at(operands, place) : LANES;
  FOR_LANES(lanes) {
    const Item item = load_item(operands, place, lane);
    State state = state_at(batch, lane);
    add(&state, item, walk.stage);
    set_state(batch, lane, state);
#if HAS_TARGET
    if (walk.stores) store_item(operands, place, lane, item);
#endif
  }
}

INLINE void accumulate(const Operands* operands, Walk walk, States* result) {
  LaneStates totals;
  clear(&totals);
  for (uint step = walk.first; step < walk.end;) {
    LaneStates batch;
    clear(&batch);
    const uint batch_end = min(step + BATCH_STEPS * walk.stride, walk.end);
    UNROLLED_BY(1) for (; step < batch_end; step += walk.stride) add_step(operands, walk, step, &batch);
    FOR_LANES(LANES) {
      State total = state_at(&totals, lane);
      const State partial = state_at(&batch, lane);
      merge(&total, &partial, walk.stage);
      set_state(&totals, lane, total);
    }
  }
  EACH_STATE result->lanes[lane] = state_at(&totals, lane);
}
