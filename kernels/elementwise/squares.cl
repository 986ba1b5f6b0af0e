// Stores an expression of which some inputs are contiguous along the inner axis, while others, which have
// their bits in STRAIGHT, and the target are contiguous along the outer one. A group stages a square of SIDE
// x SIDE items of each in local memory, so that all loads and stores cover whole cache lines.
#include "lib/packs.cl"

// Returns a square's row and column. Where there are as many of either, mirror images follow each other, so
// that `a + a.T` finds the second use of an item in the cache.
INLINE uint2 square_at(uint number, uint down, uint across) {
  if (down != across) return (uint2)(number % down, number / down);
  uint shell = (uint)sqrt((float)number);
  shell -= shell * shell > number ? 1 : 0;
  shell += (shell + 1) * (shell + 1) <= number ? 1 : 0;
  const uint rest = number - shell * shell;
  return rest % 2 == 0 ? (uint2)(shell, rest / 2) : (uint2)(rest / 2, shell);
}

KERNEL void squares(uint first_group, uint rows, uint columns, PARAMETERS) {
  Operands operands = {ARGUMENTS};
  // The spare column puts the items of one column into different banks.
#define STAGED_ITEMS (SIDE * (SIDE + 1))
  EACH_STAGED(DECLARE_STAGED)
  const uint2 corner =
      square_at(first_group + get_group_id(0), (rows + SIDE - 1) / SIDE, (columns + SIDE - 1) / SIDE) * SIDE;

  // Work-items beyond an edge load the items on it.
  const uint2 last = (uint2)(rows - 1, columns - 1) - corner;
  UNROLLED_BY(UNROLL) for (uint step = 0; step < SIDE * SIDE / GROUP; ++step) {
    const uint number = step * GROUP + get_local_id(0);
    const uint2 turned = (uint2)(number / SIDE, number % SIDE);
#define STAGE(n, type)                                                                                      \
  {                                                                                                         \
    const uint2 at = STRAIGHT >> n & 1 ? turned.yx : turned;                                                \
    const uint2 from = corner + min(at, last);                                                              \
    operands.staged##n[at.x * (SIDE + 1) + at.y] = fetch_##n(&operands, locate(&operands, from.x, from.y)); \
  }
    EACH_STAGED(STAGE)
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLLED_BY(UNROLL) for (uint step = 0; step < SIDE * SIDE / GROUP; ++step) {
    const uint number = step * GROUP + get_local_id(0);
    const uint2 at = (uint2)(number % SIDE, number / SIDE);
    if (at.x > last.x || at.y > last.y) continue;
    Place place = locate(&operands, corner.x + at.x, corner.y + at.y);
    place.staged = at.x * (SIDE + 1) + at.y;
    store_item(&operands, place, 0, load_item(&operands, place, 0));
  }
}
