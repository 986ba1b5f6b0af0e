// A crew of 32 work-items multiplies a block of BLOCK_ROWS x 16 results, BLOCK_TERMS terms at a time, from
// operands that lie term by term in local memory. Each member sums LANES rows of four columns.

#define CREW 32
#define BLOCK_ROWS (8 * LANES)
#define BLOCK_COLUMNS 16

typedef JOIN(VALUE, LANES) Pack;
typedef JOIN(VALUE, 4) Quad;

typedef union {
  Quad rows[LANES];
  value_t items[LANES][4];
} BlockSums;

INLINE int own_row(void) { return get_local_id(0) % CREW / 4 * LANES; }
INLINE int own_column(void) { return get_local_id(0) % 4 * 4; }

#if PTX >= 9 && LANES == 2
// These matrix units round as fused multiply-adds of doubles do. Each member brings one term of four.
#define BLOCK_TERMS 4
typedef Pack RightPart;

INLINE Pack left_part(local const value_t* terms, int pitch) {
  return *(local const Pack*)(terms + get_local_id(0) % 4 * pitch + own_row());
}
#define right_part left_part

INLINE void add_block(BlockSums* sums, Pack left, RightPart right) {
  UNROLLED for (int odd = 0; odd < 2; ++odd) {
    __asm__ volatile(
        "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(sums->items[0][odd]), "+d"(sums->items[0][2 + odd]), "+d"(sums->items[1][odd]),
          "+d"(sums->items[1][2 + odd])
        : "d"(left.x), "d"(left.y), "d"(odd ? right.y : right.x));
  }
}
#else
#define BLOCK_TERMS 1
typedef Quad RightPart;

INLINE Pack left_part(local const value_t* terms, int pitch) {
  return *(local const Pack*)(terms + own_row());
}
INLINE RightPart right_part(local const value_t* terms, int pitch) {
  return *(local const Quad*)(terms + own_column());
}

INLINE void add_block(BlockSums* sums, Pack left, RightPart right) {
  const union {
    Pack pack;
    value_t items[LANES];
  } lefts = {left};
  UNROLLED for (int row = 0; row < LANES; ++row) sums->rows[row] += lefts.items[row] * right;
}
#endif
