// Multiplies real matrices on a GPU. A group computes SIDE x SIDE results, and each of its warps BLOCKS_DOWN
// x BLOCKS_ACROSS blocks of those. Local memory is double-buffered: the group prefetches the next DEPTH terms
// of the inner axis while it multiplies the current ones. There are at least DEPTH terms.
//
// An operand is contiguous either along its terms (LEFT_ALONG_TERMS, RIGHT_ALONG_TERMS) or across them, and
// is loaded LOAD_LANES items at a time.

// The padding keeps neighbouring terms in different banks.
#define PITCH (SIDE + 4)

#include "linalg/block_product.cl"

#if LOAD_LANES == 1
typedef value_t Load;
#else
typedef Pack Load;
#endif

typedef union {
  Load whole;
  value_t items[LOAD_LANES];
} Loaded;

#define LOADS (SIDE * DEPTH / LOAD_LANES / GROUP)

#define STAGE_ITEMS (DEPTH * PITCH)
#define WARPS_ACROSS (SIDE / (BLOCKS_ACROSS * BLOCK_COLUMNS))
#define EACH_RESULT                                         \
  EACH_BLOCK UNROLLED for (int row = 0; row < LANES; ++row) \
      UNROLLED for (int column = 0; column < 4; ++column)

typedef struct {
  int term, across;
} Position;

INLINE Position position_of(int load, bool along_terms) {
  const int first = (load * GROUP + get_local_id(0)) * LOAD_LANES;
  const Position position = {along_terms ? first % DEPTH : first / SIDE,
                             along_terms ? first / DEPTH : first % SIDE};
  return position;
}

// A prefetcher reads one operand, seen as terms x `width` items, into registers.
typedef struct {
  Matrix rest;
  bool along_terms;
  int offsets[LOADS];
  Loaded loads[LOADS];
} Prefetcher;

// Loads the terms that DEPTH leaves over, so that later loads need no bounds check. Loads beyond the width
// repeat the last one, for results that are dropped.
INLINE void prefetch_first(Prefetcher* prefetcher, Matrix from, bool along_terms, int terms, int width) {
  *(along_terms ? &from.row_step : &from.column_step) = 1;
  prefetcher->along_terms = along_terms;
  UNROLLED for (int load = 0; load < LOADS; ++load) {
    const Position at = position_of(load, along_terms);
    const int offset =
        at.term * from.row_step + min(at.across, width - (along_terms ? 1 : LOAD_LANES)) * from.column_step;
    prefetcher->offsets[load] = offset;
    prefetcher->loads[load].whole = at.term < terms ? *(global const Load*)(from.items + offset) : (Load)0;
  }
  prefetcher->rest = submatrix(from, terms, 0);
}

INLINE void prefetch_next(Prefetcher* prefetcher) {
  UNROLLED for (int load = 0; load < LOADS; ++load) prefetcher->loads[load].whole =
      *(global const Load*)(prefetcher->rest.items + prefetcher->offsets[load]);
  prefetcher->rest = submatrix(prefetcher->rest, DEPTH, 0);
}

// Moves the prefetched terms from registers to local memory.
INLINE void stage(local value_t* staged, const Prefetcher* prefetcher) {
  UNROLLED for (int load = 0; load < LOADS; ++load) {
    const Position at = position_of(load, prefetcher->along_terms);
    local value_t* address = staged + at.term * PITCH + at.across;
    if (prefetcher->along_terms) {
      UNROLLED for (int lane = 0; lane < LOAD_LANES; ++lane) address[lane * PITCH] =
          prefetcher->loads[load].items[lane];
    } else {
      *(local Load*)address = prefetcher->loads[load].whole;
    }
  }
}

// Updates the result matrix. All the loads come first, as each would otherwise wait for the store before it.
INLINE void store(Accumulators sums[][BLOCKS_ACROSS], Matrix corner, int height, int width, uint update) {
#define IS_INSIDE (down * BLOCK_ROWS + row < height && across * BLOCK_COLUMNS + column < width)
#define ADDRESS address_of(corner, down* BLOCK_ROWS + row, across * BLOCK_COLUMNS + column)
#define SUM sums[down][across].items[row][column]
  if (update != REPLACE) {
    EACH_RESULT if (IS_INSIDE) SUM = *ADDRESS + (update == ADD ? SUM : -SUM);
  }
  EACH_RESULT if (IS_INSIDE)* ADDRESS = SUM;
}

KERNEL void multiply_prefetched(uint first_group, MATRICES(left), MATRICES(right), MATRICES(result),
                                uint rows, uint columns, uint depth, uint update) {
  const Square square = find_square(first_group + get_group_id(0), SIDE, rows, columns);
  const Matrix left = MATRIX(left, square.matrix);
  const Matrix right = MATRIX(right, square.matrix);
  const Matrix result = MATRIX(result, square.matrix);
  const int warp_row = get_local_id(0) / WARP_SIZE / WARPS_ACROSS * BLOCKS_DOWN * BLOCK_ROWS;
  const int warp_column = get_local_id(0) / WARP_SIZE % WARPS_ACROSS * BLOCKS_ACROSS * BLOCK_COLUMNS;
  local Quad stages[2 * 2 * STAGE_ITEMS / 4];
  local value_t* const lefts = (local value_t*)stages;
  local value_t* const rights = lefts + 2 * STAGE_ITEMS;

  // The prologue fills the first stage.
  const int first_terms = (depth - 1) % DEPTH + 1;
  Prefetcher left_prefetcher;
  Prefetcher right_prefetcher;
  prefetch_first(&left_prefetcher, transposed(submatrix(left, square.top, 0)), LEFT_ALONG_TERMS, first_terms,
                 square.height);
  prefetch_first(&right_prefetcher, submatrix(right, 0, square.left), RIGHT_ALONG_TERMS, first_terms,
                 square.width);
  stage(lefts, &left_prefetcher);
  stage(rights, &right_prefetcher);
  barrier(CLK_LOCAL_MEM_FENCE);

  // Each round of the main loop multiplies one stage and fills the other. Fragments are loaded one step
  // early.
  Accumulators sums[BLOCKS_DOWN][BLOCKS_ACROSS];
  EACH_RESULT sums[down][across].items[row][column] = 0;
  Fragments next = load_fragments(lefts + warp_row, rights + warp_column, 0);
  for (int unfetched = depth - first_terms, stage_offset = 0; unfetched >= 0; unfetched -= DEPTH) {
    // The last round prefetches its own terms again, since a branch around the loads would cost 7%.
    if (unfetched <= 0) {
      left_prefetcher.rest = submatrix(left_prefetcher.rest, -DEPTH, 0);
      right_prefetcher.rest = submatrix(right_prefetcher.rest, -DEPTH, 0);
    }
    prefetch_next(&left_prefetcher);
    prefetch_next(&right_prefetcher);
    UNROLLED for (int term = BLOCK_TERMS; term <= DEPTH; term += BLOCK_TERMS) {
      const Fragments fragments = next;
      if (term == DEPTH) {
        stage_offset ^= STAGE_ITEMS;
        stage(lefts + stage_offset, &left_prefetcher);
        stage(rights + stage_offset, &right_prefetcher);
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      next =
          load_fragments(lefts + stage_offset + warp_row, rights + stage_offset + warp_column, term % DEPTH);
      multiply_accumulate(sums, &fragments);
    }
  }

  // The epilogue writes each work-item's accumulators to the result.
  const int row = warp_row + own_row();
  const int column = warp_column + own_column();
  store(sums, submatrix(result, square.top + row, square.left + column), square.height - row,
        square.width - column, update);
}
