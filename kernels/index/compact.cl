// Stream compaction: writes to `kept`, in order, the values whose key is 1, and their number to `count`. The
// other keys are 0. lib/spans.cl describes the launches; with `only_totals`, one just counts each span.

typedef uint Aggregate;
INLINE Aggregate empty_aggregate(void) { return 0; }
INLINE Aggregate join(Aggregate earlier, Aggregate later) { return earlier + later; }

#include "lib/spans.cl"

// Compacts a batch's kept values in local memory, so that the stores to global memory coalesce.
INLINE void stage_batch(Item items[STEPS][LANES], local const TempStorage* temp, local value_t* stage) {
  EACH_STEP {
    uint index = pack_prefix(temp, step);
    EACH_LANE {
      // A group of one work-item overwrites what it does not keep, which is faster than a branch.
      if (GROUP == 1 || items[step][lane].key) stage[index] = items[step][lane].value;
      index += items[step][lane].key;
    }
  }
}

KERNEL void compact(uint first_group, uint packs, uint span_size, uint only_totals, global ulong* span_status,
                    global value_t* restrict kept, global uint* count, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  local TempStorage temp;
  local value_t stage[BATCH * LANES];
  const uint span = ordered_group_id(first_group, (global uint*)span_status, &temp.group_id);
  const uint end = min((span + 1) * span_size, packs);
  uint carry = 0;
#if !LOOKS_BACK
  carry = reduce_span_totals(span_status, only_totals ? 0 : span, &temp);
#endif

  for (uint first = span * span_size; first < end; first += BATCH) {
    // The group loads a batch, counts what each pack keeps, and scans the counts.
    Item items[STEPS][LANES];
    Aggregate counts[STEPS];
    load_batch(&operands, first, end, items);
    EACH_STEP {
      counts[step] = 0;
      EACH_LANE counts[step] += items[step][lane].key;
    }
    const uint total = scan_batch(counts, &temp);
#if LOOKS_BACK
    publish_partial(span_status, span, total);
#endif
    // Staging comes before the look-back, which gives the earlier groups time to publish.
    if (!only_totals) stage_batch(items, &temp, stage);
#if LOOKS_BACK
    carry = look_back(span_status, span, 0, total, &temp);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);

    // The staged values are appended to those of the earlier batches.
    for (uint index = get_local_id(0); !only_totals && index < total; index += GROUP)
      kept[carry + index] = stage[index];
    carry += total;
    if (LOOKS_BACK) break;
  }
  if (get_local_id(0) > 0) return;
  if (only_totals) ((global Aggregate*)span_status)[span] = carry;
  if (!only_totals && end == packs) *count = carry;
}
