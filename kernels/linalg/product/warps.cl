// A tile's product on a GPU. Each warp computes BLOCKS_DOWN x BLOCKS_ACROSS of lib/matrix_units.cl's blocks.
// Local memory holds STAGES stages: a feeder fills the free one while the warps multiply another.

#include "lib/vendor.cl"

#include "lib/matrix_units.cl"
#include "linalg/product/panels.cl"
#include "linalg/product/slices.cl"

// A step multiplies one row of a warp's blocks by one unit of terms.
#define STEPS (DEPTH / UNIT_TERMS * BLOCKS_DOWN)

// If a scheduler has two warps of the group, they feed at different times, so that its matrix unit always has
// work.
INLINE bool feeds_late(void) {
  return SCHEDULED_WARPS > 0 && GROUP > SCHEDULED_WARPS * WARP_SIZE &&
         get_local_id(0) >= SCHEDULED_WARPS * WARP_SIZE;
}

// start_feeding() fills the first stage. feed() is called before each step of the stage that starts at the
// term `first`, and fills the free one. After await_next_stage() and a barrier, the next is complete.
#if STAGES > 2
#include "linalg/product/copy_feeder.cl"
#else
#include "linalg/product/register_feeder.cl"
#endif

#define STAGING_BYTES (STAGES * STAGE_ITEMS * sizeof(staged_t))
#define WARPS_ACROSS (COLUMNS / (BLOCKS_ACROSS * UNIT_COLUMNS))
#define EACH_ACROSS UNROLLED for (int across = 0; across < BLOCKS_ACROSS; ++across)
#define EACH_BLOCK UNROLLED for (int down = 0; down < BLOCKS_DOWN; ++down) EACH_ACROSS
#define EACH_SLICE UNROLLED for (int slice = 0; slice < PLANES; ++slice)

// It is aligned for any load of a fragment.
typedef uint8 Staging;
typedef Accumulator Accumulators[BLOCKS_DOWN][BLOCKS_ACROSS];

INLINE int warp_row(void) {
  return (uint)get_local_id(0) / WARP_SIZE / WARPS_ACROSS * BLOCKS_DOWN * UNIT_ROWS;
}
INLINE int warp_column(void) {
  return (uint)get_local_id(0) / WARP_SIZE % WARPS_ACROSS * BLOCKS_ACROSS * UNIT_COLUMNS;
}

INLINE void load_lefts(Left* slices, local staged_t* stage, int step) {
  EACH_SLICE slices[slice] = load_left(panel_of(stage, true, slice), warp_row(),
                                       step % BLOCKS_DOWN * UNIT_ROWS, step / BLOCKS_DOWN * UNIT_TERMS);
}

INLINE void load_rights(Right* slices, local staged_t* stage, int step, int across) {
  EACH_SLICE slices[slice] = load_right(panel_of(stage, false, slice), warp_column(), across * UNIT_COLUMNS,
                                        step / BLOCKS_DOWN * UNIT_TERMS);
}

// Returns the feeder's lost bits.
INLINE uint sum_terms(Accumulators sums, const Operand* left, const Operand* right, local staged_t* stages) {
  Feeder feeder;
  feeder.lost_bits = 0;
  start_feeding(&feeder, left, right, stages);
  barrier(CLK_LOCAL_MEM_FENCE);

  // Fragments are loaded a step before their use, so the barrier precedes a stage's last step.
  int in_use = 0;
  int free = (STAGES - 1) * STAGE_ITEMS;
  Left next_lefts[PLANES];
  Right rights[BLOCKS_ACROSS][PLANES];
  load_lefts(next_lefts, stages, 0);
  EACH_ACROSS load_rights(rights[across], stages, 0, across);
  PRAGMA(unroll 1) for (int first = 0; first < left->depth; first += DEPTH) {
    UNROLLED for (int step = 0; step < STEPS; ++step) {
      Left lefts[PLANES];
      EACH_SLICE lefts[slice] = next_lefts[slice];
      feed(&feeder, left, right, stages + free, first, step);
      if (step == STEPS - 1) {
        await_next_stage();
        barrier(CLK_LOCAL_MEM_FENCE);
        free = in_use;
        in_use = in_use == (STAGES - 1) * STAGE_ITEMS ? 0 : in_use + STAGE_ITEMS;
      }
      load_lefts(next_lefts, stages + in_use, (step + 1) % STEPS);
      EACH_ACROSS {
        accumulate(&sums[step % BLOCKS_DOWN][across], lefts, rights[across]);
        if ((step + 1) % BLOCKS_DOWN == 0)
          load_rights(rights[across], stages + in_use, (step + 1) % STEPS, across);
      }
    }
  }
  stop_feeding();
  return feeder.lost_bits;
}

typedef union {
  result_t items[UNIT_RUN];
  struct __attribute__((aligned(UNIT_RUN * sizeof(result_t) < 16 ? UNIT_RUN * sizeof(result_t) : 16)))
  Aligned {
    result_t items[UNIT_RUN];
  } whole;
} Run;

INLINE void store_run(const Result* result, int row, int column, const value_t* sums) {
  Run run;
  UNROLLED for (int lane = 0; lane < UNIT_RUN; ++lane) run.items[lane] =
      finished(result, row, column + lane, sums[lane]);
  *(global struct Aligned*)result_address(result, row, column) = run.whole;
}

#define ROW (warp_row() + down * UNIT_ROWS + sum_position(at).x)
#define COLUMN (warp_column() + across * UNIT_COLUMNS + sum_position(at).y)

// Tells all the group whether any of its work-items has doubts.
INLINE bool any_in_group(bool has_doubts, local uint* flag) {
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) *flag = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (has_doubts) atomic_or(flag, 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  return *flag;
}

INLINE void multiply_tile(const Operand* left, const Operand* right, const Result* result,
                          local Staging* staging, global uchar* redo, uint number) {
  Accumulators sums;
  EACH_BLOCK sums[down][across].leading = sums[down][across].rest = no_sums();
  const uint lost_bits = sum_terms(sums, left, right, (local staged_t*)staging);
  value_t totals[BLOCKS_DOWN][BLOCKS_ACROSS][UNIT_SUMS];
#define TOTAL totals[down][across][at]
  EACH_BLOCK EACH_SUM TOTAL = total_of(&sums[down][across], at);

#if SLICES
  bool has_doubts = (lost_bits & 0xffff) != 0;
  EACH_BLOCK EACH_SUM has_doubts |= is_doubtful(TOTAL);
  has_doubts = any_in_group(has_doubts, (local uint*)staging);
  if (get_local_id(0) == 0) redo[number] = has_doubts;
  if (has_doubts) return;
#endif

  // All the loads come first, as each would otherwise wait for the store before it.
  if (result->update != REPLACE) {
    EACH_BLOCK EACH_SUM if (is_wanted(result, ROW, COLUMN)) TOTAL = updated(result, ROW, COLUMN, TOTAL);
  }
#if STORES_RUNS
  EACH_BLOCK {
    gather_runs(totals[down][across]);
    UNROLLED for (int at = 0; at < UNIT_SUMS; at += UNIT_RUN) {
      const int row = warp_row() + down * UNIT_ROWS + run_position(at).x;
      const int column = warp_column() + across * UNIT_COLUMNS + run_position(at).y;
      if (is_wanted(result, row, column)) store_run(result, row, column, &TOTAL);
    }
  }
#else
  EACH_BLOCK EACH_SUM if (is_wanted(result, ROW, COLUMN)) store_result(result, ROW, COLUMN, TOTAL);
#endif
}
