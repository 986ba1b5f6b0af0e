// Stores an expression. A group takes `share` consecutive packs, and neighbours take neighbouring packs.
#include "lib/packs.cl"

KERNEL void map(uint first_group, uint packs, uint share, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint begin = (first_group + get_group_id(0)) * share;
  const uint end = min(begin + share, packs);

  for (uint first = begin + get_local_id(0); first < end; first += GROUP * UNROLL) {
    // All loads come before the first store, so that they are in flight together.
    Place places[UNROLL];
    Item items[UNROLL][LANES];
    UNROLLED for (int step = 0; step < UNROLL; ++step) {
      places[step] = locate(&operands, 0, min(first + step * GROUP, end - 1));
      load_pack(&operands, places[step], items[step]);
    }
    UNROLLED for (int step = 0; step < UNROLL; ++step) {
      if (first + step * GROUP < end) store_pack(&operands, places[step], items[step]);
    }
  }
}
