// The building blocks of a device-wide scan over packs, for the Aggregate of lib/collectives.cl. A group
// takes a span of packs, one batch at a time. A batch has STEPS packs for each work-item, striped:
// neighbouring work-items take neighbouring packs.
//
// A span gets its exclusive prefix from the array `span_status` in one of two ways. The portable way is to
// reduce, then scan: a first launch only leaves each span's total there. LOOKS_BACK selects a decoupled
// look-back in one launch: a span is one batch, and waits for earlier groups to publish their totals. That
// needs a device on which a group that has started keeps running.

#include "lib/collectives.cl"
#include "lib/packs.cl"

#define BATCH (GROUP * STEPS)
#define EACH_STEP UNROLLED for (uint step = 0; step < STEPS; ++step)
// One pad after every 32 aggregates avoids bank conflicts in both striped and blocked accesses.
#define PADDED(index) ((index) + (index) / 32)

typedef struct {
  Aggregate packs[PADDED(BATCH)];
  Aggregate work_items[GROUP];
  uint group_id;
} TempStorage;

INLINE uint pack_at(uint first, uint step) { return first + step * GROUP + get_local_id(0); }

INLINE bool is_whole_batch(const Operands* operands, uint first, uint end) {
  return first + BATCH <= min(end, whole_packs(operands));
}

// Loads the batch that starts at the pack `first`. Items past the end repeat earlier ones, with a key of 0.
INLINE void load_batch(const Operands* operands, uint first, uint end, Item items[STEPS][LANES]) {
  if (is_whole_batch(operands, first, end)) {
    EACH_STEP load_whole_pack(operands, locate(operands, 0, pack_at(first, step)), items[step]);
    return;
  }
  EACH_STEP {
    const Place place = locate(operands, 0, min(pack_at(first, step), end - 1));
    load_pack(operands, place, items[step]);
    EACH_LANE if (pack_at(first, step) >= end || lane >= lanes_at(operands, place)) items[step][lane].key = 0;
  }
}

// Scans the aggregates of a batch's packs and returns their total. Until the next call, pack_prefix() gives
// each pack's exclusive prefix within the batch.
INLINE Aggregate scan_batch(Aggregate* aggregates, local TempStorage* temp) {
  const uint local_id = get_local_id(0);
#if GROUP > 1
  // The aggregates go from striped to blocked order, so that each work-item has consecutive packs.
  EACH_STEP temp->packs[PADDED(step * GROUP + local_id)] = aggregates[step];
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_STEP aggregates[step] = temp->packs[PADDED(local_id * STEPS + step)];
#endif
  Aggregate total = empty_aggregate();
  EACH_STEP total = join(total, aggregates[step]);
  Aggregate prefix = exclusive_scan_group(total, &total, temp->work_items);
  EACH_STEP {
    temp->packs[PADDED(local_id * STEPS + step)] = prefix;
    prefix = join(prefix, aggregates[step]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return total;
}

INLINE Aggregate pack_prefix(local const TempStorage* temp, uint step) {
  return temp->packs[PADDED(step * GROUP + get_local_id(0))];
}

#if LOOKS_BACK

// Each word of an aggregate is published together with a flag of its own, so no fence is needed.
// `span_status` starts as zeros, and its first entry is the counter of ordered_group_id().
INLINE void publish_aggregate(global ulong* span_status, uint span, Aggregate value) {
  ShuffleWords cast;
  cast.value = value;
  if (get_local_id(0) == 0)
    EACH_WORD publish_ulong(span_status + 1 + span * SHUFFLE_WORDS + word, upsample(1u, cast.words[word]));
}

INLINE Aggregate wait_for_aggregate(global ulong* span_status, uint span) {
  ShuffleWords cast;
  // Polling too early only slows the groups that still have to publish.
  back_off(LOOK_BACK_NS);
  EACH_WORD {
    ulong status;
    while ((status = poll_ulong(span_status + 1 + span * SHUFFLE_WORDS + word)) == 0)
      back_off(LOOK_BACK_NS / 4);
    cast.words[word] = (uint)status;
  }
  return cast.value;
}

// Every GROUP-th span publishes its inclusive prefix, in look_back(). The others publish only their partial
// aggregate, here. Which aggregates are joined thus never depends on timing, so float results are
// reproducible.
INLINE void publish_partial(global ulong* span_status, uint span, Aggregate total) {
  if (span % GROUP != 0) publish_aggregate(span_status, span, total);
}

// Returns the span's exclusive prefix, which for the first span is `initial`. The work-items poll one earlier
// span each, from the last that publishes an inclusive prefix on.
INLINE Aggregate look_back(global ulong* span_status, uint span, Aggregate initial, Aggregate total,
                           local TempStorage* temp) {
  const uint predecessor = span == 0 ? 0 : (span - 1) / GROUP * GROUP + get_local_id(0);
  Aggregate prefix = empty_aggregate();
  if (predecessor < span) prefix = wait_for_aggregate(span_status, predecessor);
  exclusive_scan_group(prefix, &prefix, temp->work_items);
  if (span == 0) prefix = initial;
  if (span % GROUP == 0) publish_aggregate(span_status, span, join(prefix, total));
  return prefix;
}

#else

// Returns the aggregate of the first `count` spans' totals. `span_status` may be null.
INLINE Aggregate reduce_span_totals(global const ulong* span_status, uint count, local TempStorage* temp) {
  const uint spans_per_work_item = (count + GROUP - 1) / GROUP;
  Aggregate total = empty_aggregate();
  IF_GIVEN(span_status) {
    for (uint span = get_local_id(0) * spans_per_work_item;
         span < min((uint)(get_local_id(0) + 1) * spans_per_work_item, count); ++span)
      total = join(total, ((global const Aggregate*)span_status)[span]);
  }
  exclusive_scan_group(total, &total, temp->work_items);
  return total;
}

#endif
