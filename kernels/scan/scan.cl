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

// Gives each lane the state of the pack up to it, and returns the pack's run.
INLINE Run scan_lanes(Place place, const Item* items, State* upto) {
#if ALIGNED
  EACH_LANE upto[lane] = add(lane == 0 ? identity() : upto[lane - 1], items[lane].value, 0);
#else
  // More work, but all lanes do the same, so a CPU does it in vector registers.
  EACH_LANE upto[lane] = add(identity(), items[lane].value, 0);
  UNROLLED for (int reach = 1; reach < LANES; reach *= 2) {
    State shifted[LANES];
    EACH_LANE shifted[lane] = lane < reach ? identity() : upto[lane - reach];
    EACH_LANE upto[lane] = merge(shifted[lane], upto[lane]);
  }
#endif
  return run_of(upto[LANES - 1], starts_row(place));
}

// Returns the state after the pack.
INLINE State finish_pack(Place place, Run before, const State* upto, Item* results) {
  if (starts_row(place)) before = no_run();
  EACH_LANE results[lane].value =
      finish(lane < EXCLUSIVE ? before.state : merge(before.state, upto[lane - EXCLUSIVE]), 0);
  return merge(before.state, upto[LANES - 1]);
}

// A lone work-item takes whole packs in loops without branches. The first returns their run,
// and the second the carry after them.
INLINE Run total_alone(const Operands* operands, uint first, uint end) {
  Run total = no_run();
  NOT_VECTORISED for (; first < end; ++first) {
    const Place place = locate(operands, 0, first);
    Item items[LANES];
    load_whole_pack(operands, place, items);
    State state = identity();
    EACH_LANE state = add(state, items[lane].value, 0);
    total = join(total, run_of(state, starts_row(place)));
  }
  return total;
}

#if IS_EXACT
// Nothing rounds, so one running state serves. Compilers rearrange integer sums, and so never put the tree of
// scan_lanes() into vector registers.
INLINE Run scan_alone(const Operands* operands, uint first, uint end, Run carry) {
  State state = carry.state;
  for (; first < end; ++first) {
    const Place place = locate(operands, 0, first);
    Item items[LANES];
    load_whole_pack(operands, place, items);
    if (starts_row(place)) state = identity();
    EACH_LANE {
      const State next = add(state, items[lane].value, 0);
      items[lane].value = finish(EXCLUSIVE ? state : next, 0);
      state = next;
    }
    store_whole_pack(operands, place, items);
  }
  return run_of(state, false);
}
#else
INLINE Run scan_alone(const Operands* operands, uint first, uint end, Run carry) {
  Run total = no_run();
  for (; first < end; ++first) {
    const Place place = locate(operands, 0, first);
    Item items[LANES];
    State upto[LANES];
    load_whole_pack(operands, place, items);
    const Run run = scan_lanes(place, items, upto);
    finish_pack(place, join(carry, total), upto, items);
    store_whole_pack(operands, place, items);
    total = join(total, run);
  }
  return join(carry, total);
}
#endif

// `earlier` holds the state at the tile's start, and `later` gets that at its end; each may be null.
KERNEL void scan(uint first_group, uint packs, uint share, uint only_totals, global ulong* board,
                 global const State* earlier, global State* later, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  local Room room;
  const uint span = start_order(first_group, (global uint*)board, &room.ticket);
  const uint end = min((span + 1) * share, packs);
  uint first = span * share;
  Run carry = no_run();
  if (!only_totals) IF_GIVEN(earlier) carry.state = *earlier;
#if !LOOKS_BACK
  carry = join(carry, join_totals(board, only_totals ? 0 : span, &room));
#endif
#if GROUP == 1 && !LOOKS_BACK
  for (const uint plain_end = min(min(end, packs - 1), whole_packs(&operands)); first < plain_end;) {
    const uint stop = min(first + RECENT_BATCHES, plain_end);
    carry = only_totals ? join(carry, total_alone(&operands, first, stop))
                        : scan_alone(&operands, first, stop, carry);
    first = stop;
  }
#endif

  Run recent = no_run();
  for (uint batch = 1; first < end; first += BATCH, ++batch) {
    Item items[STEPS][LANES];
    State upto[STEPS][LANES];
    Run runs[STEPS];
    load_batch(&operands, first, end, items);
    EACH_STEP runs[step] = scan_lanes(locate(&operands, 0, pack_at(first, step)), items[step], upto[step]);
    const Run total = scan_batch(runs, &room);
#if LOOKS_BACK
    announce(board, span, total);
    const Run before = look_back(board, span, carry, total, &room);
#else
    const Run before = join(carry, recent);
#endif

    if (!only_totals) EACH_STEP {
        if (pack_at(first, step) >= end) continue;
        const Place place = locate(&operands, 0, pack_at(first, step));
        const State after =
            finish_pack(place, join(before, run_before(&room, step)), upto[step], items[step]);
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
