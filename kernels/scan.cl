// Scans along the last inner axis, with the reducer that precedes this file. With ROWS the tile has several
// rows, which are scanned as one line that starts afresh at each.

typedef struct {
  State state;
#if ROWS
  uint restarts;
#endif
} Run;

INLINE Run run_of(State state, bool restarts) {
  Run run;
  run.state = state;
#if ROWS
  run.restarts = restarts;
#endif
  return run;
}

INLINE Run no_run(void) { return run_of(identity(), false); }

INLINE Run join(Run earlier, Run later) {
#if ROWS
  if (later.restarts) return later;
#endif
  earlier.state = merge(earlier.state, later.state);
  return earlier;
}

#include "lib/spans.cl"

// Batches join a recent total and only that joins the carry, which keeps rounding errors small.
#define RECENT_BATCHES 256

INLINE bool starts_row(Place place) { return ROWS && place.column == 0 && place.flat != 0; }

// Turns the items into their results, and returns the state after them.
INLINE State scan_pack(Place place, State before, Item* items) {
  if (starts_row(place)) before = identity();
  State own = identity();
  EACH_LANE {
    const State next = add(own, items[lane].value, 0);
    items[lane].value = finish(merge(before, EXCLUSIVE ? own : next), 0);
    own = next;
  }
  return merge(before, own);
}

// `earlier` holds the state at the tile's start, and `later` gets that at its end; each may be null.
KERNEL void scan(uint first_group, uint packs, uint share, uint only_totals, global ulong* board,
                 global const State* earlier, global State* later, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  local Room room;
  const uint span = claim_span(first_group, board, &room);
  const uint end = min((span + 1) * share, packs);
  Run carry = no_run();
  if (earlier && !only_totals) carry.state = *earlier;
#if !LOOKS_BACK
  carry = join(carry, join_totals(board, board && !only_totals ? span : 0, &room));
#endif

  Run recent = no_run();
  for (uint first = span * share, batch = 1; first < end; first += BATCH, ++batch) {
    Item items[STEPS][LANES];
    Run runs[STEPS];
    load_batch(&operands, first, end, items);
    EACH_STEP {
      State state = identity();
      EACH_LANE state = add(state, items[step][lane].value, 0);
      runs[step] = run_of(state, starts_row(locate(&operands, 0, pack_at(first, step))));
    }
    const Run total = scan_batch(runs, &room);
#if LOOKS_BACK
    announce(board, span, total);
    carry = look_back(board, span, carry, total, &room);
#endif

    if (!only_totals) EACH_STEP {
        if (pack_at(first, step) >= end) continue;
        const Place place = locate(&operands, 0, pack_at(first, step));
        const State after = scan_pack(place, join(carry, join(recent, runs[step])).state, items[step]);
        store_pack(&operands, place, items[step]);
        if (later && pack_at(first, step) == packs - 1) *later = after;
      }
    if (LOOKS_BACK) return;
    recent = join(recent, total);
    if (batch % RECENT_BATCHES == 0) {
      carry = join(carry, recent);
      recent = no_run();
    }
  }
  if (only_totals && get_local_id(0) == 0) ((global Run*)board)[span] = join(carry, recent);
}
