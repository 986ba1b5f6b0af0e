// Scans along the outer axis, with the reducer that precedes this file. A work-item walks down a pack of
// columns. To fill the device the rows are split, which takes all three phases.

#include "lib/packs.cl"

enum { TOTALS, CARRIES, RESULTS };

// Rows join a recent total and only that joins the carry, which keeps rounding errors small.
#define RECENT_ROWS 128

// Replaces a column's totals by the states before each split.
INLINE void carry_down(global State* totals, uint splits, uint outputs, State carry) {
  UNROLLED_BY(8) for (uint split = 0; split < splits; ++split) {
    const State total = totals[split * outputs];
    totals[split * outputs] = carry;
    carry = merge(carry, total);
  }
}

INLINE void scan_rows(const Operands* operands, uint slot, uint first, uint end, bool stores,
                      State* carries) {
  State recent[LANES];
  EACH_LANE recent[lane] = identity();
  for (; first < end; first += UNROLL) {
    Item items[UNROLL][LANES];
    UNROLLED for (int step = 0; step < UNROLL; ++step)
        load_pack(operands, locate(operands, min(first + step, end - 1), slot), items[step]);
    UNROLLED for (int step = 0; step < UNROLL; ++step) {
      if (first + step >= end) continue;
      EACH_LANE {
        const State next = add(recent[lane], items[step][lane].value, 0);
        items[step][lane].value = finish(merge(carries[lane], EXCLUSIVE ? recent[lane] : next), 0);
        recent[lane] = next;
      }
      if (stores) store_pack(operands, locate(operands, first + step, slot), items[step]);
    }
  }
  EACH_LANE carries[lane] = merge(carries[lane], recent[lane]);
}

// `earlier` holds the columns' states at the tile's start, and `later` gets those at its end; each may be
// null.
KERNEL void scan_columns(uint first_group, uint phase, uint slots, uint rows, uint share, uint outputs,
                         global State* totals, global const State* earlier, global State* later, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint worker = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  const uint splits = (rows + share - 1) / share;
  if (phase == CARRIES) {
    if (worker >= outputs) return;
    State start = identity();
    IF_GIVEN(earlier) start = earlier[worker];
    carry_down(totals + worker, splits, outputs, start);
    return;
  }
  const uint split = worker / slots;
  if (split >= splits) return;
  const Place top = locate(&operands, 0, worker % slots);
  const int count = lanes_at(&operands, top);

  global const State* from = phase == TOTALS ? 0 : totals ? totals + split * outputs : earlier;
  State carries[LANES];
  EACH_LANE {
    carries[lane] = identity();
    if (lane < count) IF_GIVEN(from) carries[lane] = from[top.flat + lane];
  }
  const uint end = min((split + 1) * share, rows);
  for (uint first = split * share; first < end; first += RECENT_ROWS)
    scan_rows(&operands, worker % slots, first, min(first + RECENT_ROWS, end), phase == RESULTS, carries);

  global State* to = phase == TOTALS ? totals + split * outputs : end == rows ? later : 0;
  EACH_LANE if (to && lane < count) to[top.flat + lane] = carries[lane];
}
