// A crew of 32 work-items multiplies BLOCKS_DOWN x BLOCKS_ACROSS blocks of results, BLOCK_TERMS terms at a
// time, from operands whose terms lie PITCH apart in local memory. Each member sums LANES x 4 of a block.

#define CREW 32
#define BLOCK_ROWS (8 * LANES)
#define BLOCK_COLUMNS 16
#define EACH_BLOCK                                        \
  UNROLLED for (int down = 0; down < BLOCKS_DOWN; ++down) \
      UNROLLED for (int across = 0; across < BLOCKS_ACROSS; ++across)

typedef JOIN(VALUE, LANES) Pack;
typedef JOIN(VALUE, 4) Quad;

typedef struct {
  value_t items[LANES][4];
} BlockSums;

#if PTX >= 9 && LANES == 2
// These matrix units round as fused multiply-adds of doubles do. Each member brings one term of four.
#define BLOCK_TERMS 4
typedef Pack RightPart;

INLINE int own_row(void) { return get_local_id(0) % CREW / 4 * LANES; }
INLINE int own_column(void) { return get_local_id(0) % 4 * 4; }
INLINE int left_offset(void) { return get_local_id(0) % 4 * PITCH + own_row(); }
INLINE int right_offset(void) { return left_offset(); }
#else
#define BLOCK_TERMS 1
typedef Quad RightPart;

// Every four neighbours share two rows and two columns, so that local memory serves them in pairs.
INLINE int own_row(void) { return (get_local_id(0) % CREW / 8 * 2 + get_local_id(0) % 2) * LANES; }
INLINE int own_column(void) { return get_local_id(0) / 2 % 4 * 4; }
INLINE int left_offset(void) { return own_row(); }
INLINE int right_offset(void) { return own_column(); }
#endif

// What a work-item needs of BLOCK_TERMS terms.
typedef struct {
  Pack lefts[BLOCKS_DOWN];
  RightPart rights[BLOCKS_ACROSS];
} Parts;

INLINE Parts parts_at(local const value_t* lefts, local const value_t* rights, int term) {
  Parts parts;
  UNROLLED for (int down = 0; down < BLOCKS_DOWN; ++down) parts.lefts[down] =
      *(local const Pack*)(lefts + term * PITCH + down * BLOCK_ROWS + left_offset());
  UNROLLED for (int across = 0; across < BLOCKS_ACROSS; ++across) parts.rights[across] =
      *(local const RightPart*)(rights + term * PITCH + across * BLOCK_COLUMNS + right_offset());
  return parts;
}

INLINE void add_parts(BlockSums sums[][BLOCKS_ACROSS], const Parts* parts) {
#if BLOCK_TERMS == 4
  EACH_BLOCK UNROLLED for (int odd = 0; odd < 2; ++odd) {
    BlockSums* block = &sums[down][across];
    __asm__ volatile(
        "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(block->items[0][odd]), "+d"(block->items[0][2 + odd]), "+d"(block->items[1][odd]),
          "+d"(block->items[1][2 + odd])
        : "d"(parts->lefts[down].x), "d"(parts->lefts[down].y),
          "d"(odd ? parts->rights[across].y : parts->rights[across].x));
  }
#else
  // Down one column and up the next, so that each multiply-add shares an operand with the one before.
  UNROLLED for (int column = 0; column < 4 * BLOCKS_ACROSS; ++column) {
    UNROLLED for (int step = 0; step < LANES * BLOCKS_DOWN; ++step) {
      const int row = column % 2 ? LANES * BLOCKS_DOWN - 1 - step : step;
      sums[row / LANES][column / 4].items[row % LANES][column % 4] +=
          ((const value_t*)&parts->lefts[row / LANES])[row % LANES] *
          ((const value_t*)&parts->rights[column / 4])[column % 4];
    }
  }
#endif
}
