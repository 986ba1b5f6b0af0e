// The warp level of multiply_prefetched.cl. A warp of 32 work-items computes BLOCKS_DOWN x BLOCKS_ACROSS
// blocks of results, BLOCK_TERMS terms of the inner axis at a time. The operands are in local memory, with
// their terms PITCH apart. Each work-item accumulates LANES x 4 results of each block.

#include "lib/vendor.cl"

#define WARP_SIZE 32
#define BLOCK_ROWS (8 * LANES)
#define BLOCK_COLUMNS 16
#define EACH_BLOCK                                        \
  UNROLLED for (int down = 0; down < BLOCKS_DOWN; ++down) \
      UNROLLED for (int across = 0; across < BLOCKS_ACROSS; ++across)

typedef JOIN(VALUE, LANES) Pack;
typedef JOIN(VALUE, 4) Quad;

typedef struct {
  value_t items[LANES][4];
} Accumulators;

#if defined(MMA_16X8X4) && LANES == 2
// The tensor cores round as fused multiply-adds of doubles do. Each work-item supplies one term of four.
#define BLOCK_TERMS 4
typedef Pack RightFragment;

INLINE int own_row(void) { return get_local_id(0) % WARP_SIZE / 4 * LANES; }
INLINE int own_column(void) { return get_local_id(0) % 4 * 4; }
INLINE int left_offset(void) { return get_local_id(0) % 4 * PITCH + own_row(); }
INLINE int right_offset(void) { return left_offset(); }
#else
#define BLOCK_TERMS 1
typedef Quad RightFragment;

// Every four neighbouring work-items share two rows and two columns, so that local memory serves them in
// pairs.
INLINE int own_row(void) { return (get_local_id(0) % WARP_SIZE / 8 * 2 + get_local_id(0) % 2) * LANES; }
INLINE int own_column(void) { return get_local_id(0) / 2 % 4 * 4; }
INLINE int left_offset(void) { return own_row(); }
INLINE int right_offset(void) { return own_column(); }
#endif

// The fragments are the items of both operands that one work-item needs for BLOCK_TERMS terms.
typedef struct {
  Pack lefts[BLOCKS_DOWN];
  RightFragment rights[BLOCKS_ACROSS];
} Fragments;

INLINE Fragments load_fragments(local const value_t* lefts, local const value_t* rights, int term) {
  Fragments fragments;
  UNROLLED for (int down = 0; down < BLOCKS_DOWN; ++down) fragments.lefts[down] =
      *(local const Pack*)(lefts + term * PITCH + down * BLOCK_ROWS + left_offset());
  UNROLLED for (int across = 0; across < BLOCKS_ACROSS; ++across) fragments.rights[across] =
      *(local const RightFragment*)(rights + term * PITCH + across * BLOCK_COLUMNS + right_offset());
  return fragments;
}

INLINE void multiply_accumulate(Accumulators sums[][BLOCKS_ACROSS], const Fragments* fragments) {
#if BLOCK_TERMS == 4
  EACH_BLOCK UNROLLED for (int odd = 0; odd < 2; ++odd) {
    Accumulators* block = &sums[down][across];
    MMA_16X8X4(block->items[0][odd], block->items[0][2 + odd], block->items[1][odd], block->items[1][2 + odd],
               fragments->lefts[down], odd ? fragments->rights[across].y : fragments->rights[across].x);
  }
#else
  // The order is serpentine, down one column and up the next, so that each multiply-add shares an operand
  // with the one before.
  UNROLLED for (int column = 0; column < 4 * BLOCKS_ACROSS; ++column) {
    UNROLLED for (int step = 0; step < LANES * BLOCKS_DOWN; ++step) {
      const int row = column % 2 ? LANES * BLOCKS_DOWN - 1 - step : step;
      sums[row / LANES][column / 4].items[row % LANES][column % 4] +=
          ((const value_t*)&fragments->lefts[row / LANES])[row % LANES] *
          ((const value_t*)&fragments->rights[column / 4])[column % 4];
    }
  }
#endif
}
