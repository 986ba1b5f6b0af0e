// Ordinary multiply-adds in the form of lib/matrix_units.cl. A work-item takes 16 bytes of the left operand
// and four items of the right, which lie side by side across.

#define WARP_SIZE 32
#define LEFT_ITEMS (16 / (int)sizeof(staged_t))
#define RIGHT_ITEMS 4
#define UNIT_ROWS (8 * LEFT_ITEMS)
#define UNIT_COLUMNS 16
#define UNIT_TERMS 1
#define UNIT_SUMS (LEFT_ITEMS * RIGHT_ITEMS)
// Sums are stored singly, since vectors would tie them to certain registers, which slows the main loop.
#define UNIT_RUN 1

typedef uint4 LeftRegisters;
typedef JOIN(VALUE, 4) RightRegisters;
typedef FRAGMENT(staged_t, LEFT_ITEMS, LeftRegisters) Left;
typedef FRAGMENT(staged_t, RIGHT_ITEMS, RightRegisters) Right;
typedef struct {
  staged_t items[UNIT_SUMS];
} Sums;

// Every four neighbouring work-items share two rows and two columns, so that local memory serves them in
// pairs.
INLINE Position left_position(int at) { return position((LANE / 8 * 2 + LANE % 2) * LEFT_ITEMS + at, 0); }
INLINE Position right_position(int at) { return position(LANE / 2 % 4 * 4 + at, 0); }
INLINE int2 sum_position(int at) {
  return (int2)(left_position(at / RIGHT_ITEMS).across, right_position(at % RIGHT_ITEMS).across);
}

INLINE Sums multiply_add(Sums sums, Left left, Right right) {
  // The order is serpentine, down one column and up the next, so that each multiply-add shares an operand
  // with the one before.
  UNROLLED for (int column = 0; column < RIGHT_ITEMS; ++column) {
    UNROLLED for (int step = 0; step < LEFT_ITEMS; ++step) {
      const int row = column % 2 ? LEFT_ITEMS - 1 - step : step;
      sums.items[row * RIGHT_ITEMS + column] += left.items[row] * right.items[column];
    }
  }
  return sums;
}
