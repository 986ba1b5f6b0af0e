// Calls visit(visitor, item, index) for each item of a group's span, where `index` counts the tile's items.
// The including file defines Visitor and visit(), and the host UNROLL, the packs that a work-item loads at
// once.

#include "lib/packs.cl"

INLINE void walk_packs(const Operands* operands, uint begin, uint end, Visitor* visitor) {
  uint first = begin + get_local_id(0);
  for (; first + (UNROLL - 1) * GROUP < min(end, whole_packs(operands)); first += UNROLL * GROUP) {
    // All loads come before the first use, so that they are in flight together.
    Place places[UNROLL];
    Item items[UNROLL][LANES];
    UNROLLED for (int step = 0; step < UNROLL; ++step) {
      places[step] = locate(operands, 0, first + step * GROUP);
      load_whole_pack(operands, places[step], items[step]);
    }
    UNROLLED for (int step = 0; step < UNROLL; ++step) {
      EACH_LANE visit(visitor, items[step][lane], places[step].flat + lane);
    }
  }

  // The remaining packs may be short, and are loaded an item at a time.
  for (; first < end; first += GROUP) {
    const Place place = locate(operands, 0, first);
    UNROLLED_BY(1)
    for (int lane = 0; lane < lanes_at(operands, place); ++lane)
      visit(visitor, load_item(operands, place, lane), place.flat + lane);
  }
}
