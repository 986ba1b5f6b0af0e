// Evaluates an expression and stores it. A group takes a span of `span_size` packs. Neighbouring work-items
// take neighbouring packs, and each loads UNROLL of them at once.
#include "lib/packs.cl"

KERNEL void map(uint first_group, uint packs, uint span_size, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint begin = (first_group + get_group_id(0)) * span_size;
  const uint end = min(begin + span_size, packs);

#if LOOPS_OVER_LANES
  for (uint pack = begin; pack < end; ++pack) {
    const Place place = locate(&operands, 0, pack);
    map_lanes(&operands, place, lanes_at(&operands, place));
  }
#else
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
#endif
}
