// Multiplies real matrices on a GPU. A group computes SIDE x SIDE results, and each of its crews
// BLOCKS_DOWN x BLOCKS_ACROSS blocks of those. It loads the next DEPTH terms while it multiplies these.
// An operand is contiguous along its terms or across them, and is loaded LOAD_LANES items at a time. There
// are at least DEPTH terms.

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

#define STAGE (DEPTH * PITCH)
#define CREWS_ACROSS (SIDE / (BLOCKS_ACROSS * BLOCK_COLUMNS))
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

// One operand, as terms x `width` items.
typedef struct {
  Matrix rest;
  bool along_terms;
  int offsets[LOADS];
  Loaded loads[LOADS];
} Feed;

// Fetches the terms that DEPTH leaves over, so that later fetches need no check. Loads beyond the width
// repeat the last one, for results that are dropped.
INLINE void start_feed(Feed* feed, Matrix from, bool along_terms, int terms, int width) {
  *(along_terms ? &from.row_step : &from.column_step) = 1;
  feed->along_terms = along_terms;
  UNROLLED for (int load = 0; load < LOADS; ++load) {
    const Position at = position_of(load, along_terms);
    const int offset =
        at.term * from.row_step + min(at.across, width - (along_terms ? 1 : LOAD_LANES)) * from.column_step;
    feed->offsets[load] = offset;
    feed->loads[load].whole = at.term < terms ? *(global const Load*)(from.items + offset) : (Load)0;
  }
  feed->rest = corner_of(from, terms, 0);
}

INLINE void fetch(Feed* feed) {
  UNROLLED for (int load = 0; load < LOADS; ++load) feed->loads[load].whole =
      *(global const Load*)(feed->rest.items + feed->offsets[load]);
  feed->rest = corner_of(feed->rest, DEPTH, 0);
}

INLINE void stage(local value_t* staged, const Feed* feed) {
  UNROLLED for (int load = 0; load < LOADS; ++load) {
    const Position at = position_of(load, feed->along_terms);
    local value_t* place = staged + at.term * PITCH + at.across;
    if (feed->along_terms) {
      UNROLLED for (int lane = 0; lane < LOAD_LANES; ++lane) place[lane * PITCH] =
          feed->loads[load].items[lane];
    } else {
      *(local Load*)place = feed->loads[load].whole;
    }
  }
}

// All the loads come first, as each would otherwise wait for the store before it.
INLINE void store(BlockSums sums[][BLOCKS_ACROSS], Matrix corner, int height, int width, uint update) {
#define IS_INSIDE (down * BLOCK_ROWS + row < height && across * BLOCK_COLUMNS + column < width)
#define PLACE place_in(corner, down* BLOCK_ROWS + row, across * BLOCK_COLUMNS + column)
#define SUM sums[down][across].items[row][column]
  if (update != REPLACE) {
    EACH_RESULT if (IS_INSIDE) SUM = *PLACE + (update == ADD ? SUM : -SUM);
  }
  EACH_RESULT if (IS_INSIDE)* PLACE = SUM;
}

KERNEL void multiply_prefetched(uint first_group, MATRICES(left), MATRICES(right), MATRICES(result),
                                uint rows, uint columns, uint depth, uint update) {
  const Square square = square_numbered(first_group + get_group_id(0), SIDE, rows, columns);
  const Matrix left = MATRIX(left, square.matrix);
  const Matrix right = MATRIX(right, square.matrix);
  const Matrix result = MATRIX(result, square.matrix);
  const int crew_row = get_local_id(0) / CREW / CREWS_ACROSS * BLOCKS_DOWN * BLOCK_ROWS;
  const int crew_column = get_local_id(0) / CREW % CREWS_ACROSS * BLOCKS_ACROSS * BLOCK_COLUMNS;
  local Quad room[2 * 2 * STAGE / 4];
  local value_t* const lefts = (local value_t*)room;
  local value_t* const rights = lefts + 2 * STAGE;

  const int first_terms = (depth - 1) % DEPTH + 1;
  Feed left_feed;
  Feed right_feed;
  start_feed(&left_feed, transposed(corner_of(left, square.top, 0)), LEFT_ALONG_TERMS, first_terms,
             square.height);
  start_feed(&right_feed, corner_of(right, 0, square.left), RIGHT_ALONG_TERMS, first_terms, square.width);
  stage(lefts, &left_feed);
  stage(rights, &right_feed);
  barrier(CLK_LOCAL_MEM_FENCE);

  BlockSums sums[BLOCKS_DOWN][BLOCKS_ACROSS];
  EACH_RESULT sums[down][across].items[row][column] = 0;
  Parts next = parts_at(lefts + crew_row, rights + crew_column, 0);
  for (int unfetched = depth - first_terms, turn = 0; unfetched >= 0; unfetched -= DEPTH) {
    // The last round fetches its own terms again: a branch here would cost 7%.
    if (unfetched <= 0) {
      left_feed.rest = corner_of(left_feed.rest, -DEPTH, 0);
      right_feed.rest = corner_of(right_feed.rest, -DEPTH, 0);
    }
    fetch(&left_feed);
    fetch(&right_feed);
    UNROLLED for (int term = BLOCK_TERMS; term <= DEPTH; term += BLOCK_TERMS) {
      const Parts parts = next;
      if (term == DEPTH) {
        turn ^= STAGE;
        stage(lefts + turn, &left_feed);
        stage(rights + turn, &right_feed);
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      next = parts_at(lefts + turn + crew_row, rights + turn + crew_column, term % DEPTH);
      add_parts(sums, &parts);
    }
  }

  const int row = crew_row + own_row();
  const int column = crew_column + own_column();
  store(sums, corner_of(result, square.top + row, square.left + column), square.height - row,
        square.width - column, update);
}
