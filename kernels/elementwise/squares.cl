// Stores an expression of which some inputs are contiguous along the inner axis, while others, which have
// their bits in STRAIGHT, and the target are contiguous along the outer one. A group stages a square of SIDE
// x SIDE items of each in local memory, so that all loads and stores cover whole cache lines.
#include "lib/packs.cl"

// The spare column puts the items of one column into different banks.
#define STAGED_ITEMS (SIDE * (SIDE + 1))

INLINE void store_square(const Operands* operands, uint rows, uint columns, uint2 corner) {
  // Work-items beyond an edge load the items on it.
  const uint2 last = (uint2)(rows - 1, columns - 1) - corner;
  UNROLLED_BY(UNROLL) for (uint step = 0; step < SIDE * SIDE / GROUP; ++step) {
    const uint number = step * GROUP + get_local_id(0);
    const uint2 turned = (uint2)(number / SIDE, number % SIDE);
#define STAGE(n, type)                                                                                     \
  {                                                                                                        \
    const uint2 at = STRAIGHT >> n & 1 ? turned.yx : turned;                                               \
    const uint2 from = corner + min(at, last);                                                             \
    operands->staged##n[at.x * (SIDE + 1) + at.y] = fetch_##n(operands, locate(operands, from.x, from.y)); \
  }
    EACH_STAGED(STAGE)
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLLED_BY(UNROLL) for (uint step = 0; step < SIDE * SIDE / GROUP; ++step) {
    const uint number = step * GROUP + get_local_id(0);
    const uint2 at = (uint2)(number % SIDE, number / SIDE);
    if (at.x > last.x || at.y > last.y) continue;
    Place place = locate(operands, corner.x + at.x, corner.y + at.y);
    place.staged = at.x * (SIDE + 1) + at.y;
    store_item(operands, place, 0, load_item(operands, place, 0));
  }
}

KERNEL void squares(uint first_group, uint rows, uint columns, PARAMETERS) {
  Operands operands = {ARGUMENTS};
  EACH_STAGED(DECLARE_STAGED)
  const uint group = first_group + get_group_id(0);
#if MIRRORS
  // An array meets its own transpose, so a group takes a square of the lower triangle and then its mirror
  // image, whose items are by then in the nearest cache.
  uint row = (sqrt(8.0f * group + 1) - 1) / 2;
  row -= row * (row + 1) / 2 > group ? 1 : 0;
  row += (row + 1) * (row + 2) / 2 <= group ? 1 : 0;
  const uint2 corner = (uint2)(row, group - row * (row + 1) / 2) * SIDE;
  store_square(&operands, rows, columns, corner);
  if (corner.x == corner.y) return;
  barrier(CLK_LOCAL_MEM_FENCE);
  store_square(&operands, rows, columns, corner.yx);
#else
  const uint down = (rows + SIDE - 1) / SIDE;
  store_square(&operands, rows, columns, (uint2)(group % down, group / down) * SIDE);
#endif
}
