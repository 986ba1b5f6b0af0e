// Sums the values by their keys, without atomics: every work-item has sums of its own among the CAPACITY in
// local memory. Those hold a window of CAPACITY / GROUP bins, so a group takes one span of packs and one
// window.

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

// Leaves in `sums` a row of `bins` sums for each span. The first bin is that of the key `first`.
KERNEL void sum_bins(uint first_group, uint packs, uint span_size, long first, uint bins,
                     global value_t* sums, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint local_id = get_local_id(0);
  const uint windows = (bins + WINDOW - 1) / WINDOW;
  const uint span = (first_group + get_group_id(0)) / windows;
  const uint start = (first_group + get_group_id(0)) % windows * WINDOW;
  local value_t private_sums[CAPACITY];
  Visitor visitor = {private_sums + local_id, first + start, min(bins - start, (uint)WINDOW)};
  for (uint bin = 0; bin < visitor.count; ++bin) visitor.own_sums[bin * GROUP] = 0;
  walk_packs(&operands, span * span_size, min((span + 1) * span_size, packs), &visitor);
  barrier(CLK_LOCAL_MEM_FENCE);

  // A work-item adds up all the sums of a bin. Each starts at another copy, which avoids bank conflicts.
  for (uint bin = local_id; bin < visitor.count; bin += GROUP) {
    value_t sum = 0;
    for (uint worker = 0; worker < GROUP; ++worker)
      sum += private_sums[bin * GROUP + (worker + local_id) % GROUP];
    sums[span * bins + start + bin] = sum;
  }
}
