// Scans along the outer axis with the reducer that precedes this file: inclusively, or with EXCLUSIVE
// exclusively. A work-item walks down a pack of columns, and loads UNROLL rows at once.
//
// To fill the device, the rows may be cut into splits. That takes three launches: TOTALS reduces each split,
// CARRIES scans the totals, and RESULTS scans each split from its carry. One split needs only RESULTS.
// Without a target, it gives only the columns' totals.

#include "lib/packs.cl"

enum { TOTALS, CARRIES, RESULTS };

// Rows are added to a recent total, and only that to the carry, which keeps rounding errors small.
#define RECENT_ROWS 128

// Replaces the totals of a column's splits by their exclusive prefixes.
INLINE void scan_totals(global State* totals, uint splits, uint outputs, State carry) {
  UNROLLED_BY(8) for (uint split = 0; split < splits; ++split) {
    const State total = totals[split * outputs];
    totals[split * outputs] = carry;
    carry = merge(carry, total);
  }
}

// Scans the rows from `first` up to `end` and advances the carries. It writes results only if `stores`.
INLINE void scan_rows(const Operands* operands, uint column_pack, uint first, uint end, bool stores,
                      State* carries) {
  State recent[LANES];
  EACH_LANE recent[lane] = identity();
  for (; first < end; first += UNROLL) {
    Item items[UNROLL][LANES];
    UNROLLED for (int step = 0; step < UNROLL; ++step)
        load_pack(operands, locate(operands, min(first + step, end - 1), column_pack), items[step]);
    UNROLLED for (int step = 0; step < UNROLL; ++step) {
      if (first + step >= end) continue;
      EACH_LANE {
        const State next = add(recent[lane], items[step][lane].value, 0);
        items[step][lane].value = finish(merge(carries[lane], EXCLUSIVE ? recent[lane] : next), 0);
        recent[lane] = next;
      }
#if HAS_TARGET
      if (stores) store_pack(operands, locate(operands, first + step, column_pack), items[step]);
#endif
    }
  }
  EACH_LANE carries[lane] = merge(carries[lane], recent[lane]);
}

// `carry_in` holds the columns' states at the tile's start, and `carry_out` gets those at its end; each may
// be null.
KERNEL void scan_columns(uint first_group, uint phase, uint column_packs, uint rows, uint split_rows,
                         uint outputs, global State* totals, global const State* carry_in,
                         global State* carry_out, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint global_id = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  const uint splits = (rows + split_rows - 1) / split_rows;
  if (phase == CARRIES) {
    if (global_id >= outputs) return;
    State start = identity();
    IF_GIVEN(carry_in) start = carry_in[global_id];
    scan_totals(totals + global_id, splits, outputs, start);
    return;
  }
  const uint split = global_id / column_packs;
  if (split >= splits || (!HAS_TARGET && phase == RESULTS && split + 1 < splits)) return;
  const Place top = locate(&operands, 0, global_id % column_packs);
  const int count = lanes_at(&operands, top);

  // A split starts from its scanned total or, if it is the only one, from the earlier tiles.
  global const State* from = phase == TOTALS ? 0 : totals ? totals + split * outputs : carry_in;
  State carries[LANES];
  EACH_LANE {
    carries[lane] = identity();
    if (lane < count) IF_GIVEN(from) carries[lane] = from[top.flat + lane];
  }
  const uint end = min((split + 1) * split_rows, rows);
  for (uint first = split * split_rows; first < end; first += RECENT_ROWS)
    scan_rows(&operands, global_id % column_packs, first, min(first + RECENT_ROWS, end), phase == RESULTS,
              carries);

  // The final states are the split's totals or, after the last row, the carry for the next tile.
  global State* to = phase == TOTALS ? totals + split * outputs : end == rows ? carry_out : 0;
  EACH_LANE if (to && lane < count) to[top.flat + lane] = carries[lane];
}
