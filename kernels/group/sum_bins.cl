// Sums the values by their keys, without atomics: every work-item has sums of its own in local memory.
// Those hold a window of CAPACITY / GROUP bins, so a group takes one span of packs and one window.

#define WINDOW (CAPACITY / GROUP)

typedef struct {
  local value_t* own_sums;
  long first;
  uint count;
} Visitor;

INLINE void visit(const Visitor* window, Item item, uint index) {
  const ulong bin = (ulong)item.key - window->first;
  if (bin < window->count) window->own_sums[(uint)bin * GROUP] += item.value;
}

#include "lib/walk.cl"

// Leaves a row of `bins` sums for each span, of the keys from `first` on.
KERNEL void sum_bins(uint first_group, uint packs, uint share, long first, uint bins, global value_t* sums,
                     PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint self = get_local_id(0);
  const uint windows = (bins + WINDOW - 1) / WINDOW;
  const uint span = (first_group + get_group_id(0)) / windows;
  const uint start = (first_group + get_group_id(0)) % windows * WINDOW;
  local value_t room[CAPACITY];
  Visitor visitor = {room + self, first + start, min(bins - start, (uint)WINDOW)};
  for (uint bin = 0; bin < visitor.count; ++bin) visitor.own_sums[bin * GROUP] = 0;
  walk_packs(&operands, span * share, min((span + 1) * share, packs), &visitor);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint bin = self; bin < visitor.count; bin += GROUP) {
    value_t sum = 0;
    for (uint member = 0; member < GROUP; ++member) sum += room[bin * GROUP + (member + self) % GROUP];
    sums[span * bins + start + bin] = sum;
  }
}
