// Stores each key's bin, or -1.

#include "group/binning.cl"
#include "lib/packs.cl"

KERNEL void bin_numbers(uint first_group, uint packs, uint share, BINNING_PARAMETERS, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const Binning bins = {BINNING_ARGUMENTS};
  const uint begin = (first_group + get_group_id(0)) * share;
  for (uint pack = begin + get_local_id(0); pack < min(begin + share, packs); pack += GROUP) {
    const Place place = locate(&operands, 0, pack);
    Item items[LANES];
    load_pack(&operands, place, items);
    EACH_LANE items[lane].value = bin_of(&bins, items[lane].key);
    store_pack(&operands, place, items);
  }
}
