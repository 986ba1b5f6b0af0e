// Keeps, in order, the values whose key is not 0.

typedef uint Run;
INLINE Run no_run(void) { return 0; }
INLINE Run join(Run earlier, Run later) { return earlier + later; }

#include "lib/spans.cl"

// Packs a batch's kept values in local memory, so that neighbours can then write neighbouring ones.
INLINE void stage_batch(Item items[STEPS][LANES], local const Room* room, local value_t* stage) {
  EACH_STEP {
    uint place = run_before(room, step);
    EACH_LANE {
      // A lone work-item overwrites what it does not keep, which is faster than a branch.
      if (GROUP == 1 || items[step][lane].key) stage[place] = items[step][lane].value;
      place += items[step][lane].key;
    }
  }
}

KERNEL void compact(uint first_group, uint packs, uint share, uint only_totals, global ulong* board,
                    global value_t* restrict kept, global uint* count, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  local Room room;
  local value_t stage[BATCH * LANES];
  const uint span = start_order(first_group, (global uint*)board, &room.ticket);
  const uint end = min((span + 1) * share, packs);
  uint carry = 0;
#if !LOOKS_BACK
  carry = join_totals(board, only_totals ? 0 : span, &room);
#endif

  for (uint first = span * share; first < end; first += BATCH) {
    Item items[STEPS][LANES];
    Run runs[STEPS];
    load_batch(&operands, first, end, items);
    EACH_STEP {
      runs[step] = 0;
      EACH_LANE runs[step] += items[step][lane].key;
    }
    const uint total = scan_batch(runs, &room);
#if LOOKS_BACK
    announce(board, span, total);
#endif
    if (!only_totals) stage_batch(items, &room, stage);
#if LOOKS_BACK
    carry = look_back(board, span, 0, total, &room);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint place = get_local_id(0); !only_totals && place < total; place += GROUP)
      kept[carry + place] = stage[place];
    carry += total;
    if (LOOKS_BACK) break;
  }
  if (get_local_id(0) > 0) return;
  if (only_totals) ((global Run*)board)[span] = carry;
  if (!only_totals && end == packs) *count = carry;
}
