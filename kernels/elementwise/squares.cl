// Stores an expression whose staged inputs are contiguous along the inner axis, while the other inputs and
// the target are contiguous along the outer one. A group turns a square of SIDE x SIDE items of each staged
// input in local memory, so that all loads and stores cover whole cache lines.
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

  UNROLLED_BY(UNROLL) for (uint step = 0; step < SIDE * SIDE / GROUP; ++step) {
    const uint row = (step * GROUP + get_local_id(0)) / SIDE;
    const uint column = (step * GROUP + get_local_id(0)) % SIDE;
    const Place place = locate(&operands, min(corner.x + row, rows - 1), min(corner.y + column, columns - 1));
#define STAGE(n, type) operands.staged##n[row * (SIDE + 1) + column] = fetch_##n(&operands, place);
    EACH_STAGED(STAGE)
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint done = 0; done < SIDE * SIDE / GROUP; done += UNROLL) {
    // All loads come before the first store, so that they are in flight together. Work-items beyond an edge
    // repeat the items on it.
    Place places[UNROLL];
    Item items[UNROLL];
    UNROLLED for (uint step = 0; step < UNROLL; ++step) {
      const uint number = (done + step) * GROUP + get_local_id(0);
      const uint row = min(number % SIDE, rows - 1 - corner.x);
      const uint column = min(number / SIDE, columns - 1 - corner.y);
      places[step] = locate(&operands, corner.x + row, corner.y + column);
      places[step].staged = row * (SIDE + 1) + column;
      items[step] = load_item(&operands, places[step], 0);
    }
    UNROLLED for (uint step = 0; step < UNROLL; ++step) store_item(&operands, places[step], 0, items[step]);
  }
}
