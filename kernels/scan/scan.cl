// Scans along the last inner axis with the reducer that precedes this file: inclusively, or with EXCLUSIVE
// exclusively. With ROWS the tile has several rows, which take one segmented scan that restarts at each row.
// IS_EXACT says that the reducer never rounds. lib/spans.cl describes the launches. Without a target,
// it gives only the tile's total.

typedef struct {
  State state;
#if ROWS
  uint restarts;
#endif
} Aggregate;

INLINE Aggregate make_aggregate(State state, bool restarts) {
  Aggregate aggregate;
  aggregate.state = state;
#if ROWS
  aggregate.restarts = restarts;
#endif
  return aggregate;
}

INLINE Aggregate empty_aggregate(void) { return make_aggregate(identity(), false); }

INLINE Aggregate join(Aggregate earlier, Aggregate later) {
#if ROWS
  if (later.restarts) return later;
#endif
  earlier.state = merge(earlier.state, later.state);
  return earlier;
}

#include "lib/spans.cl"

#if !HAS_TARGET
#define store_pack(operands, place, items)
#define store_whole_pack(operands, place, items)
#endif

// Batches are added to a recent total, and only that to the carry, which keeps rounding errors small.
#define RECENT_BATCHES 256

INLINE bool starts_row(Place place) { return ROWS && place.column == 0 && place.flat != 0; }

// Leaves the inclusive scan of a pack's lanes in `inclusive`, and returns the pack's aggregate.
INLINE Aggregate scan_lanes(Place place, const Item* items, State* inclusive) {
#if ALIGNED
  EACH_LANE inclusive[lane] = add(lane == 0 ? identity() : inclusive[lane - 1], items[lane].value, 0);
#else
  // A Hillis-Steele scan is more work, but all lanes do the same, so a CPU does it in vector registers.
  EACH_LANE inclusive[lane] = add(identity(), items[lane].value, 0);
  UNROLLED for (int stride = 1; stride < LANES; stride *= 2) {
    State shifted[LANES];
    EACH_LANE shifted[lane] = lane < stride ? identity() : inclusive[lane - stride];
    EACH_LANE inclusive[lane] = merge(shifted[lane], inclusive[lane]);
  }
#endif
  return make_aggregate(inclusive[LANES - 1], starts_row(place));
}

// Computes a pack's results from its exclusive prefix, and returns the state after the pack.
INLINE State finish_pack(Place place, Aggregate prefix, const State* inclusive, Item* results) {
  if (starts_row(place)) prefix = empty_aggregate();
  EACH_LANE results[lane].value =
      finish(lane < EXCLUSIVE ? prefix.state : merge(prefix.state, inclusive[lane - EXCLUSIVE]), 0);
  return merge(prefix.state, inclusive[LANES - 1]);
}

// A group of one work-item takes whole packs serially, in loops without branches. reduce_serial() returns
// their aggregate, and scan_serial() stores their results and returns the carry after them.
INLINE Aggregate reduce_serial(const Operands* operands, uint first, uint end) {
  Aggregate total = empty_aggregate();
  NOT_VECTORISED for (; first < end; ++first) {
    const Place place = locate(operands, 0, first);
    Item items[LANES];
    load_whole_pack(operands, place, items);
    State state = identity();
    EACH_LANE state = add(state, items[lane].value, 0);
    total = join(total, make_aggregate(state, starts_row(place)));
  }
  return total;
}

#if IS_EXACT
// Nothing rounds, so one running state serves. Compilers rearrange integer sums, and so never put the tree of
// scan_lanes() into vector registers.
INLINE Aggregate scan_serial(const Operands* operands, uint first, uint end, Aggregate carry) {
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
  return make_aggregate(state, false);
}
#else
INLINE Aggregate scan_serial(const Operands* operands, uint first, uint end, Aggregate carry) {
  Aggregate total = empty_aggregate();
  for (; first < end; ++first) {
    const Place place = locate(operands, 0, first);
    Item items[LANES];
    State inclusive[LANES];
    load_whole_pack(operands, place, items);
    const Aggregate aggregate = scan_lanes(place, items, inclusive);
    finish_pack(place, join(carry, total), inclusive, items);
    store_whole_pack(operands, place, items);
    total = join(total, aggregate);
  }
  return join(carry, total);
}
#endif

// `carry_in` holds the state at the tile's start, and `carry_out` gets that at its end; each may be null.
// With `only_totals`, the launch just leaves each span's total in `span_status`.
KERNEL void scan(uint first_group, uint packs, uint span_size, uint only_totals, global ulong* span_status,
                 global const State* carry_in, global State* carry_out, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  local TempStorage temp;
  const uint span = ordered_group_id(first_group, (global uint*)span_status, &temp.group_id);
  const uint end = min((span + 1) * span_size, packs);
  uint first = span * span_size;
#if !HAS_TARGET && !LOOKS_BACK
  if (!only_totals && end < packs) return;
#endif

  // The carry starts from the earlier tiles and, without a look-back, the totals of the earlier spans.
  Aggregate carry = empty_aggregate();
  if (!only_totals) IF_GIVEN(carry_in) carry.state = *carry_in;
#if !LOOKS_BACK
  carry = join(carry, reduce_span_totals(span_status, only_totals ? 0 : span, &temp));
#endif
#if GROUP == 1 && !LOOKS_BACK
  // The serial loops leave short packs to the batches below, and also the last pack, which sets `carry_out`.
  for (const uint serial_end = min(min(end, packs - 1), whole_packs(&operands)); first < serial_end;) {
    const uint stop = min(first + RECENT_BATCHES, serial_end);
    carry = only_totals || !HAS_TARGET ? join(carry, reduce_serial(&operands, first, stop))
                                       : scan_serial(&operands, first, stop, carry);
    first = stop;
  }
#endif

  Aggregate recent = empty_aggregate();
  for (uint batch = 1; first < end; first += BATCH, ++batch) {
    // The group loads a batch, scans within each pack, and then scans across the packs.
    Item items[STEPS][LANES];
    State inclusive[STEPS][LANES];
    Aggregate aggregates[STEPS];
    load_batch(&operands, first, end, items);
    EACH_STEP aggregates[step] =
        scan_lanes(locate(&operands, 0, pack_at(first, step)), items[step], inclusive[step]);

    // The batch's total is known now, and its prefix comes from a look-back or from the carry.
    const Aggregate total = scan_batch(aggregates, &temp);
#if LOOKS_BACK
    publish_partial(span_status, span, total);
    const Aggregate prefix = look_back(span_status, span, carry, total, &temp);
#else
    const Aggregate prefix = join(carry, recent);
#endif

    // Each pack joins the batch's prefix to its own, and stores its results.
    if (!only_totals) EACH_STEP {
        if (pack_at(first, step) >= end) continue;
        const Place place = locate(&operands, 0, pack_at(first, step));
        const State after =
            finish_pack(place, join(prefix, pack_prefix(&temp, step)), inclusive[step], items[step]);
        store_pack(&operands, place, items[step]);
        if (carry_out && pack_at(first, step) == packs - 1) *carry_out = after;
      }
    if (LOOKS_BACK) return;
    recent = join(recent, total);
    if (batch % RECENT_BATCHES == 0) {
      carry = join(carry, recent);
      recent = empty_aggregate();
    }
  }
  if (only_totals && get_local_id(0) == 0) ((global Aggregate*)span_status)[span] = join(carry, recent);
}
