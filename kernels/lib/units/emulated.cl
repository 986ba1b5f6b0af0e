// Matrix units for any device, with which the kernels around them can be tested. Each work-item holds all
// that its 2 x 4 sums need.

#define WARP_SIZE 32
#define UNIT_ROWS 16
#define UNIT_COLUMNS 16
#define UNIT_TERMS 16
#define UNIT_SUMS 8
#define UNIT_RUN 4
#define LEFT_ITEMS (2 * UNIT_TERMS)
#define RIGHT_ITEMS (4 * UNIT_TERMS)

typedef struct {
  ushort items[LEFT_ITEMS];
} Left;
typedef struct {
  ushort items[RIGHT_ITEMS];
} Right;
typedef struct {
  float items[UNIT_SUMS];
} Sums;

INLINE Position left_position(int at) { return position(LANE / 4 * 2 + at / UNIT_TERMS, at % UNIT_TERMS); }
INLINE Position right_position(int at) { return position(LANE % 4 * 4 + at / UNIT_TERMS, at % UNIT_TERMS); }
INLINE int2 sum_position(int at) { return (int2)(LANE / 4 * 2 + at / 4, LANE % 4 * 4 + at % 4); }

INLINE float widened(const ushort* item) {
  return IS_FLOAT16 ? vload_half(0, (const half*)item) : as_float((uint)*item << 16);
}

Sums multiply_add(Sums sums, Left left, Right right) {
  for (int at = 0; at < UNIT_SUMS; ++at) {
    for (int term = 0; term < UNIT_TERMS; ++term)
      sums.items[at] += widened(left.items + at / 4 * UNIT_TERMS + term) *
                        widened(right.items + at % 4 * UNIT_TERMS + term);
  }
  return sums;
}
