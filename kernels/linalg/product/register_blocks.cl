// A square tile's product on any device, in any type that needs no fused code. The tile consists of blocks
// that fit a work-item's registers: BLOCK_ROWS rows of PACKS packs of LANES items.

#if LANES == 1
typedef value_t Pack;
#else
typedef JOIN(VALUE, LANES) Pack;
#endif
typedef Pack Staging;

#define SIDE ROWS
#define BLOCK_COLUMNS (PACKS * LANES)
#define BLOCKS_PER_ROW (SIDE / BLOCK_COLUMNS)
#define OWN_BLOCKS (SIDE / BLOCK_ROWS * BLOCKS_PER_ROW / GROUP)
// One more pack keeps a column's items in different banks.
#define PITCH (SIDE + LANES)
#define PANEL_PACKS (DEPTH * PITCH / LANES)
#define STAGING_BYTES (2 * PANEL_PACKS * sizeof(Pack))
#define EACH_PACK \
  UNROLLED for (int row = 0; row < BLOCK_ROWS; ++row) UNROLLED for (int pack = 0; pack < PACKS; ++pack)

// Unrolling the stores keeps the sums in registers only if a work-item has a single block.
#if OWN_BLOCKS == 1
#define UNROLLED_FOR_ONE_BLOCK UNROLLED
#else
#define UNROLLED_FOR_ONE_BLOCK
#endif

typedef union {
  Pack packs[BLOCK_ROWS][PACKS];
  value_t items[BLOCK_ROWS][BLOCK_COLUMNS];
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
  Pack sums[BLOCK_ROWS][PACKS];
  EACH_PACK sums[row][pack] = (Pack)0;
  UNROLLED_BY(4)
  for (int term = 0; term < terms; ++term) {
    EACH_PACK sums[row][pack] +=
        times((Pack)lefts[term * PITCH + row], rights[term * (PITCH / LANES) + pack]);
  }
  EACH_PACK block->packs[row][pack] += sums[row][pack];
}

INLINE void store(const RegisterBlock* block, const Result* result, int top, int left) {
  UNROLLED_FOR_ONE_BLOCK for (int row = 0; row < BLOCK_ROWS; ++row) {
    UNROLLED_FOR_ONE_BLOCK for (int column = 0; column < BLOCK_COLUMNS; ++column) {
      if (!is_wanted(result, top + row, left + column)) continue;
      const value_t sum = block->items[row][column];
      store_result(result, top + row, left + column,
                   result->update == REPLACE ? sum : updated(result, top + row, left + column, sum));
    }
  }
}

// Returns the operand as terms x positions across, from this term on.
INLINE Matrix terms_from(const Operand* operand, int first) {
  const Matrix terms = {(global value_t*)operand->items + first * operand->term_step, operand->term_step,
                        operand->across_step, operand->is_conjugate};
  return terms;
}

INLINE void multiply_tile(const Operand* left, const Operand* right, const Result* result,
                          local Pack* staging, global uchar* redo, uint number) {
  local Pack* const lefts = staging;
  local Pack* const rights = staging + PANEL_PACKS;
  RegisterBlock blocks[OWN_BLOCKS];
  for (int own = 0; own < OWN_BLOCKS; ++own) EACH_PACK blocks[own].packs[row][pack] = (Pack)0;

  // The main loop stages DEPTH terms of both operands, and each work-item adds them to its blocks.
  for (int first = 0; first < left->depth; first += DEPTH) {
    const int terms = min(left->depth - first, DEPTH);
    stage((local value_t*)lefts, terms_from(left, first), terms, left->width);
    stage((local value_t*)rights, terms_from(right, first), terms, right->width);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int own = 0; own < OWN_BLOCKS; ++own) {
      const int row = (own * GROUP + get_local_id(0)) / BLOCKS_PER_ROW * BLOCK_ROWS;
      const int column = (own * GROUP + get_local_id(0)) % BLOCKS_PER_ROW * BLOCK_COLUMNS;
      if (row < left->width && column < right->width)
        add_terms(&blocks[own], (local value_t*)lefts + row, rights + column / LANES, terms);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int own = 0; own < OWN_BLOCKS; ++own) {
    const int row = (own * GROUP + get_local_id(0)) / BLOCKS_PER_ROW * BLOCK_ROWS;
    const int column = (own * GROUP + get_local_id(0)) % BLOCKS_PER_ROW * BLOCK_COLUMNS;
    if (row < left->width && column < right->width) store(&blocks[own], result, row, column);
  }
}
