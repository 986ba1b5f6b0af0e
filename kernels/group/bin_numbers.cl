// Stores the number of each key's bin, or -1 for a key that has none.

#include "group/binning.cl"
#include "lib/packs.cl"

KERNEL void bin_numbers(uint first_group, uint packs, uint span_size, BINNING_PARAMETERS, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const Binning bins = {BINNING_ARGUMENTS};
  const uint begin = (first_group + get_group_id(0)) * span_size;
  for (uint pack = begin + get_local_id(0); pack < min(begin + span_size, packs); pack += GROUP) {
    const Place place = locate(&operands, 0, pack);
    Item items[LANES];
    load_pack(&operands, place, items);
    EACH_LANE items[lane].value = bin_of(&bins, items[lane].key);
    store_pack(&operands, place, items);
  }
}
