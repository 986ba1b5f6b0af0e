// One worker's part of a reduction. Workers share a slot, and each step loads one pack for it. With COLUMNS
// the outputs lie along the inner axes, and a slot is a pack of them; otherwise the inner axes are reduced,
// and a slot is one row. With patches, a slot has PATCH such members, each with states of its own.
//
// A worker keeps STATES states: one, or one for each lane. It adds BATCH_STEPS packs to the identity and
// merges that into its total, which keeps rounding errors small. These two fix the order of combining, and
// UNROLL, the packs that it loads at once, does not.
#include "lib/packs.cl"
#include "reduce/reducers.cl"

#if HAS_SERIAL
#define MOST_PLACES (UNROLL * PATCH)
#include "reduce/serial.cl"
#endif

INLINE Place place_of(const Operands* operands, uint slot, uint step) {
  return COLUMNS ? locate(operands, step, slot) : locate(operands, slot, step);
}

// What a worker does in one walk over its steps first, first + stride, ... below `end`.
typedef struct {
  uint slot;
  uint first;
  uint end;
  uint stride;
  int stage;
  bool stores;  // Whether it also stores the element-wise outputs.
  uint last_slot;
} Walk;

typedef struct {
  State lanes[STATES];
} States;

// Each file has EACH_STATE, and accumulate(), which sets each member's states to those of a walk's items.
// Columns wait for memory, and a few plain ones have more loads in flight when they are unrolled.
#if IS_EXACT
#include "reduce/accumulate_exact.cl"
#elif HAS_STAGED
#include "reduce/accumulate_staged.cl"
#elif LOOPS_OVER_LANES && PATCH == 1 && STATES == LANES && \
    !(COLUMNS && LANES <= 16 && ONE_SMALL_STATE && !IS_COSTLY)
#include "reduce/accumulate_looped.cl"
#else
#include "reduce/accumulate_unrolled.cl"
#endif

// Adds the items of a row that follow its `steps` whole packs to the first state.
INLINE void add_rest(const Operands* operands, Walk walk, uint steps, uint length, States* totals) {
  Place place = locate(operands, walk.slot, steps);
#if HAS_SERIAL && !WHOLE_PACKS
  serial_t results[1][LANES];
  if (steps * LANES < length) reduce_serially(operands, &place, 1, results);
#endif
  UNROLLED_BY(1) for (int lane = 0; !WHOLE_PACKS && steps * LANES + lane < length; ++lane) {
    const Item item = load_item(operands, place, lane);
    merge_item(&totals->lanes[0], item, walk.stage);
#if HAS_TARGET
    if (walk.stores) store_item(operands, place, lane, item);
#endif
  }
}

// Merges the lanes' states into the first.
INLINE void merge_lanes(States* totals, int stage) {
  EACH_STATE if (lane > 0) merge(&totals->lanes[0], &totals->lanes[lane], stage);
}
