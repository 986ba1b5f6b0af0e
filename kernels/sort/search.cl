// Adds to each value how many of a sorted table's keys sort before its key, or with `takes_equal` not after
// it.

#include "lib/packs.cl"
#include "sort/order.cl"

INLINE bool precedes(raw_t entry, ordered_t key, ordered_t flip, uint takes_equal) {
  return takes_equal ? ordered_bits(entry, flip) <= key : ordered_bits(entry, flip) < key;
}

KERNEL void search(uint first_group, uint packs, uint span_size, ordered_t flip, uint takes_equal,
                   global const raw_t* restrict table, uint count, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint begin = (first_group + get_group_id(0)) * span_size;
  for (uint pack = begin + get_local_id(0); pack < min(begin + span_size, packs); pack += GROUP) {
    const Place place = locate(&operands, 0, pack);
    Item items[LANES];
    load_pack(&operands, place, items);
    // The lanes search in step, so that their loads are in flight together.
    uint found[LANES];
    EACH_LANE found[lane] = 0;
    for (uint reach = 1u << (31 - clz(count)); reach > 0; reach /= 2) {
      EACH_LANE {
        const uint last = min(found[lane] + reach - 1, count - 1);
        if (precedes(table[last], ordered_bits(AS_RAW(items[lane].key), flip), flip, takes_equal))
          found[lane] = last + 1;
      }
    }
    EACH_LANE items[lane].value += found[lane];
    store_pack(&operands, place, items);
  }
}
