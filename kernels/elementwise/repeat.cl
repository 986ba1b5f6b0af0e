// Evaluates an expression `passes` times, each on the outputs of the pass before, and stores the last ones.
// The items stay in registers meanwhile. Groups and work-items share the packs as in elementwise/map.cl.
//
// The generated next_item() is load_item() with the earlier outputs in place of the inputs that they feed.
#include "lib/packs.cl"

KERNEL void repeat(uint first_group, uint packs, uint span_size, uint passes, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint begin = (first_group + get_group_id(0)) * span_size;
  const uint end = min(begin + span_size, packs);

  for (uint pack = begin + get_local_id(0); pack < end; pack += GROUP) {
    const Place place = locate(&operands, 0, pack);
    const int lanes = lanes_at(&operands, place);
#if LOOPS_OVER_LANES
    LaneItems items;
    FOR_LANES(lanes) set_item(&items, lane, load_item(&operands, place, lane));
    for (uint pass = 1; pass < passes; ++pass)
      FOR_LANES(lanes) set_item(&items, lane, next_item(&operands, place, lane, item_at(&items, lane)));
    FOR_LANES(lanes) store_item(&operands, place, lane, item_at(&items, lane));
#else
    Item items[LANES];
    load_pack(&operands, place, items);
    for (uint pass = 1; pass < passes; ++pass)
      EACH_LANE items[lane] = next_item(&operands, place, min(lane, lanes - 1), items[lane]);
    store_pack(&operands, place, items);
#endif
  }
}
