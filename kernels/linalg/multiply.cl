// Multiplies matrices. A group computes a square of SIDE x SIDE results, and stages DEPTH terms of the inner
// axis at a time in local memory. The square consists of blocks that fit a work-item's registers: ROWS rows
// of PACKS packs of LANES items.

#if LANES == 1
typedef value_t Pack;
#else
typedef JOIN(VALUE, LANES) Pack;
#endif

#define BLOCK_COLUMNS (PACKS * LANES)
#define BLOCKS_PER_ROW (SIDE / BLOCK_COLUMNS)
#define OWN_BLOCKS (SIDE / ROWS * BLOCKS_PER_ROW / GROUP)
// One more pack keeps a column's items in different banks.
#define PITCH (SIDE + LANES)
#define EACH_PACK \
  UNROLLED for (int row = 0; row < ROWS; ++row) UNROLLED for (int pack = 0; pack < PACKS; ++pack)

// Unrolling the stores keeps the sums in registers only if a work-item has a single block.
#if OWN_BLOCKS == 1
#define UNROLLED_FOR_ONE_BLOCK UNROLLED
#else
#define UNROLLED_FOR_ONE_BLOCK
#endif

typedef union {
  Pack packs[ROWS][PACKS];
  value_t items[ROWS][BLOCK_COLUMNS];
} RegisterBlock;

// Copies the first `terms` x `width` items to local memory, and pads the rows with zeros.
INLINE void stage(local value_t* staged, Matrix from, int terms, int width) {
  if (from.column_step == 1) {
    from.column_step = 1;  // The constant lets the compiler load vectors.
    EACH_POSITION(term, terms, at, SIDE, SIDE)
    staged[term * PITCH + at] = at < width ? item_of(from, term, at) : (value_t)0;
  } else {
    EACH_POSITION(at, SIDE, term, terms, DEPTH)
    staged[term * PITCH + at] = at < width ? item_of(from, term, at) : (value_t)0;
  }
}

// Adds the staged terms to a block. They are summed apart first, which also keeps long sums accurate.
INLINE void add_terms(RegisterBlock* block, local const value_t* lefts, local const Pack* rights, int terms) {
  Pack sums[ROWS][PACKS];
  EACH_PACK sums[row][pack] = (Pack)0;
  UNROLLED_BY(4)
  for (int term = 0; term < terms; ++term) {
    EACH_PACK sums[row][pack] +=
        times((Pack)lefts[term * PITCH + row], rights[term * (PITCH / LANES) + pack]);
  }
  EACH_PACK block->packs[row][pack] += sums[row][pack];
}

INLINE void store(const RegisterBlock* block, Matrix corner, int height, int width, uint update) {
  UNROLLED_FOR_ONE_BLOCK for (int row = 0; row < ROWS; ++row) {
    UNROLLED_FOR_ONE_BLOCK for (int column = 0; column < BLOCK_COLUMNS; ++column) {
      if (row >= height || column >= width) break;
      global value_t* address = address_of(corner, row, column);
      const value_t sum = block->items[row][column];
      *address = update == REPLACE ? sum : update == ADD ? *address + sum : *address - sum;
    }
  }
}

KERNEL void multiply(uint first_group, MATRICES(left), MATRICES(right), MATRICES(result), uint rows,
                     uint columns, uint depth, uint update) {
  const Square square = find_square(first_group + get_group_id(0), SIDE, rows, columns);
  const Matrix left = MATRIX(left, square.matrix);
  const Matrix right = MATRIX(right, square.matrix);
  const Matrix result = MATRIX(result, square.matrix);
  const int top = square.top;
  const int first_column = square.left;
  const int height = square.height;
  const int width = square.width;
  local Pack lefts[DEPTH * PITCH / LANES];
  local Pack rights[DEPTH * PITCH / LANES];
  RegisterBlock blocks[OWN_BLOCKS];
  for (int own = 0; own < OWN_BLOCKS; ++own) EACH_PACK blocks[own].packs[row][pack] = (Pack)0;

  // The main loop stages DEPTH terms of both operands, and each work-item adds them to its blocks.
  for (uint first = 0; first < depth; first += DEPTH) {
    const int terms = min(depth - first, (uint)DEPTH);
    stage((local value_t*)lefts, transposed(submatrix(left, top, first)), terms, height);
    stage((local value_t*)rights, submatrix(right, first, first_column), terms, width);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int own = 0; own < OWN_BLOCKS; ++own) {
      const int row = (own * GROUP + get_local_id(0)) / BLOCKS_PER_ROW * ROWS;
      const int column = (own * GROUP + get_local_id(0)) % BLOCKS_PER_ROW * BLOCK_COLUMNS;
      if (row < height && column < width)
        add_terms(&blocks[own], (local value_t*)lefts + row, rights + column / LANES, terms);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int own = 0; own < OWN_BLOCKS; ++own) {
    const int row = (own * GROUP + get_local_id(0)) / BLOCKS_PER_ROW * ROWS;
    const int column = (own * GROUP + get_local_id(0)) % BLOCKS_PER_ROW * BLOCK_COLUMNS;
    if (row < height && column < width)
      store(&blocks[own], submatrix(result, top + row, first_column + column), height - row, width - column,
            update);
  }
}
