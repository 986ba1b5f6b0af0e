// Evaluates an expression and stores it, as elementwise/map.cl does, but a work-item takes a patch of PATCH
// neighbouring packs at once. The packs of a stencil, or of all pairs of two lists, then share most of their
// loads in registers.
#include "lib/packs.cl"

#if HAS_SERIAL
#define MOST_PLACES PATCH
#include "reduce/serial.cl"
#endif

KERNEL void patches(uint first_group, uint count, uint span_size, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint begin = (first_group + get_group_id(0)) * span_size;
  const uint end = min(begin + span_size, count);

  for (uint patch = begin + get_local_id(0); patch < end; patch += GROUP) {
    const Place first = locate(&operands, 0, patch);
    Place places[PATCH];
    EACH_MEMBER places[member] = member_of(first, member);
#if HAS_SERIAL
    serial_t results[PATCH][LANES];
    reduce_serially(&operands, places, PATCH, results);
#endif

#if LOOPS_OVER_LANES
    EACH_MEMBER if (!is_repeat(places[member]))
        map_lanes(&operands, places[member], lanes_at(&operands, places[member]));
#else
    // All loads come before the first store, so that they are in flight together.
    Item items[PATCH][LANES];
    EACH_MEMBER load_pack(&operands, places[member], items[member]);
    if (is_repeat(first)) {
      EACH_MEMBER if (!is_repeat(places[member])) store_pack(&operands, places[member], items[member]);
    } else {
      EACH_MEMBER store_pack(&operands, places[member], items[member]);
    }
#endif
  }
}
