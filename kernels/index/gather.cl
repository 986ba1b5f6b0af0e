// Stores the table's item at each key. The table is a window of `count` items from the address `first` on,
// and keys outside it are left to another launch.

#include "lib/packs.cl"

KERNEL void gather(uint first_group, uint packs, uint span_size, global const value_t* restrict table,
                   long first, uint count, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint begin = (first_group + get_group_id(0)) * span_size;
  for (uint pack = begin + get_local_id(0); pack < min(begin + span_size, packs); pack += GROUP) {
    const Place place = locate(&operands, 0, pack);
    Item items[LANES];
    load_pack(&operands, place, items);
    bool is_inside[LANES];
    bool all_inside = true;
    EACH_LANE {
      is_inside[lane] = (ulong)(items[lane].key - first) < count;
      all_inside &= is_inside[lane];
      if (is_inside[lane]) items[lane].value = table[items[lane].key - first];
    }
    if (all_inside) {
      store_pack(&operands, place, items);
    } else {
      EACH_LANE if (is_inside[lane] && lane < lanes_at(&operands, place))
          store_item(&operands, place, lane, items[lane]);
    }
  }
}
