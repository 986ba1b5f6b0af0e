// Multiplies real matrices on a GPU. A group computes SIDE x SIDE results, and each of its crews
// BLOCKS_DOWN x BLOCKS_ACROSS blocks of those. It loads the next DEPTH terms while it multiplies these.
// An operand is contiguous along its terms or across them, and is loaded LOAD_LANES items at a time.

#include "lib/block_product.cl"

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
// The padding keeps neighbouring terms in different banks.
#define PITCH (SIDE + 4)
#define CREWS_ACROSS (SIDE / (BLOCKS_ACROSS * BLOCK_COLUMNS))
#define EACH_BLOCK                                        \
  UNROLLED for (int down = 0; down < BLOCKS_DOWN; ++down) \
      UNROLLED for (int across = 0; across < BLOCKS_ACROSS; ++across)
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

// From a corner of `terms` x `width` items; zeros lie beyond.
INLINE void fetch(Loaded* loads, Matrix from, bool along_terms, int terms, int width) {
  *(along_terms ? &from.row_step : &from.column_step) = 1;
  UNROLLED for (int load = 0; load < LOADS; ++load) {
    const Position at = position_of(load, along_terms);
    loads[load].whole = (Load)0;
    if (at.term < terms && at.across < width)
      loads[load].whole = *(global const Load*)place_in(from, at.term, at.across);
  }
}

INLINE void stage(local value_t* staged, const Loaded* loads, bool along_terms) {
  UNROLLED for (int load = 0; load < LOADS; ++load) {
    const Position at = position_of(load, along_terms);
    local value_t* place = staged + at.term * PITCH + at.across;
    if (along_terms) {
      UNROLLED for (int lane = 0; lane < LOAD_LANES; ++lane) place[lane * PITCH] = loads[load].items[lane];
    } else {
      *(local Load*)place = loads[load].whole;
    }
  }
}

INLINE void add_terms(BlockSums sums[][BLOCKS_ACROSS], local const value_t* lefts,
                      local const value_t* rights) {
  UNROLLED for (int term = 0; term < DEPTH; term += BLOCK_TERMS) {
    EACH_BLOCK add_block(&sums[down][across], left_part(lefts + term * PITCH + down * BLOCK_ROWS, PITCH),
                         right_part(rights + term * PITCH + across * BLOCK_COLUMNS, PITCH));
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

KERNEL void multiply_ahead(uint first_group, MATRICES(left), MATRICES(right), MATRICES(result), uint rows,
                           uint columns, uint depth, uint update) {
  const Square square = square_numbered(first_group + get_group_id(0), SIDE, rows, columns);
  const Matrix left = MATRIX(left, square.matrix);
  const Matrix right = MATRIX(right, square.matrix);
  const Matrix result = MATRIX(result, square.matrix);
  const int crew_row = get_local_id(0) / CREW / CREWS_ACROSS * BLOCKS_DOWN * BLOCK_ROWS;
  const int crew_column = get_local_id(0) / CREW % CREWS_ACROSS * BLOCKS_ACROSS * BLOCK_COLUMNS;
  local Quad lefts[2][DEPTH * PITCH / 4];
  local Quad rights[2][DEPTH * PITCH / 4];

  BlockSums sums[BLOCKS_DOWN][BLOCKS_ACROSS];
  EACH_RESULT sums[down][across].items[row][column] = 0;
  Loaded next_lefts[LOADS];
  Loaded next_rights[LOADS];
#define FETCH_FROM(first)                                                                              \
  fetch(next_lefts, transposed(corner_of(left, square.top, first)), LEFT_ALONG_TERMS, depth - (first), \
        square.height);                                                                                \
  fetch(next_rights, corner_of(right, first, square.left), RIGHT_ALONG_TERMS, depth - (first), square.width)

  FETCH_FROM(0);
  for (int first = 0, turn = 0; first < (int)depth; first += DEPTH, turn ^= 1) {
    stage((local value_t*)lefts[turn], next_lefts, LEFT_ALONG_TERMS);
    stage((local value_t*)rights[turn], next_rights, RIGHT_ALONG_TERMS);
    barrier(CLK_LOCAL_MEM_FENCE);
    FETCH_FROM(first + DEPTH);
    add_terms(sums, (local value_t*)lefts[turn] + crew_row, (local value_t*)rights[turn] + crew_column);
  }

  const int row = crew_row + own_row();
  const int column = crew_column + own_column();
  store(sums, corner_of(result, square.top + row, square.left + column), square.height - row,
        square.width - column, update);
}
