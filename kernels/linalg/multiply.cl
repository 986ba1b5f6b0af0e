// Multiplies matrices. A group computes a square of SIDE x SIDE results, from DEPTH terms at a time in local
// memory. The square consists of cells that fit a work-item's registers: ROWS rows of PACKS packs.

#if LANES == 1
typedef value_t Pack;
#else
typedef JOIN(VALUE, LANES) Pack;
#endif

#define CELL_COLUMNS (PACKS * LANES)
#define CELLS_ACROSS (SIDE / CELL_COLUMNS)
#define OWN_CELLS (SIDE / ROWS * CELLS_ACROSS / GROUP)
// One more pack keeps a column's items in different banks.
#define PITCH (SIDE + LANES)
#define EACH_PACK \
  UNROLLED for (int row = 0; row < ROWS; ++row) UNROLLED for (int pack = 0; pack < PACKS; ++pack)

// Only then do the cells stay in registers.
#if OWN_CELLS == 1
#define UNROLLED_FOR_ONE_CELL UNROLLED
#else
#define UNROLLED_FOR_ONE_CELL
#endif

typedef union {
  Pack packs[ROWS][PACKS];
  value_t items[ROWS][CELL_COLUMNS];
} Cell;

// Copies a corner of `terms` x `width` items, and fills its rows up with zeros.
INLINE void stage(local value_t* staged, Matrix from, int terms, int width) {
  if (from.column_step == 1) {
    from.column_step = 1;  // For the compiler, which can then load vectors.
    EACH_POSITION(term, terms, at, SIDE, SIDE)
    staged[term * PITCH + at] = at < width ? item_of(from, term, at) : (value_t)0;
  } else {
    EACH_POSITION(at, SIDE, term, terms, DEPTH)
    staged[term * PITCH + at] = at < width ? item_of(from, term, at) : (value_t)0;
  }
}

// Summing each stage apart also keeps long sums accurate.
INLINE void add_terms(Cell* cell, local const value_t* lefts, local const Pack* rights, int terms) {
  Pack sums[ROWS][PACKS];
  EACH_PACK sums[row][pack] = (Pack)0;
  UNROLLED_BY(4)
  for (int term = 0; term < terms; ++term) {
    EACH_PACK sums[row][pack] +=
        times((Pack)lefts[term * PITCH + row], rights[term * (PITCH / LANES) + pack]);
  }
  EACH_PACK cell->packs[row][pack] += sums[row][pack];
}

INLINE void store(const Cell* cell, Matrix corner, int height, int width, uint update) {
  UNROLLED_FOR_ONE_CELL for (int row = 0; row < ROWS; ++row) {
    UNROLLED_FOR_ONE_CELL for (int column = 0; column < CELL_COLUMNS; ++column) {
      if (row >= height || column >= width) break;
      global value_t* place = place_in(corner, row, column);
      const value_t sum = cell->items[row][column];
      *place = update == REPLACE ? sum : update == ADD ? *place + sum : *place - sum;
    }
  }
}

KERNEL void multiply(uint first_group, MATRICES(left), MATRICES(right), MATRICES(result), uint rows,
                     uint columns, uint depth, uint update) {
  const Square square = square_numbered(first_group + get_group_id(0), SIDE, rows, columns);
  const Matrix left = MATRIX(left, square.matrix);
  const Matrix right = MATRIX(right, square.matrix);
  const Matrix result = MATRIX(result, square.matrix);
  const int top = square.top;
  const int first_column = square.left;
  const int height = square.height;
  const int width = square.width;
  local Pack lefts[DEPTH * PITCH / LANES];
  local Pack rights[DEPTH * PITCH / LANES];
  Cell cells[OWN_CELLS];
  for (int own = 0; own < OWN_CELLS; ++own) EACH_PACK cells[own].packs[row][pack] = (Pack)0;

  for (uint first = 0; first < depth; first += DEPTH) {
    const int terms = min(depth - first, (uint)DEPTH);
    stage((local value_t*)lefts, transposed(corner_of(left, top, first)), terms, height);
    stage((local value_t*)rights, corner_of(right, first, first_column), terms, width);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int own = 0; own < OWN_CELLS; ++own) {
      const int row = (own * GROUP + get_local_id(0)) / CELLS_ACROSS * ROWS;
      const int column = (own * GROUP + get_local_id(0)) % CELLS_ACROSS * CELL_COLUMNS;
      if (row < height && column < width)
        add_terms(&cells[own], (local value_t*)lefts + row, rights + column / LANES, terms);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int own = 0; own < OWN_CELLS; ++own) {
    const int row = (own * GROUP + get_local_id(0)) / CELLS_ACROSS * ROWS;
    const int column = (own * GROUP + get_local_id(0)) % CELLS_ACROSS * CELL_COLUMNS;
    if (row < height && column < width)
      store(&cells[own], corner_of(result, top + row, first_column + column), height - row, width - column,
            update);
  }
}
