// Adds the number of keys in each bin to 64-bit counts.
//
// With a CAPACITY, a group first counts in local memory. It keeps 2^spread copies of each bin side by side,
// so that neighbours meet neither on a counter nor on a bank, however the keys fall.

#include "group/binning.cl"

// Not every device has 64-bit atomics.
INLINE void add_count(global ulong* count, uint more) {
  global uint* halves = (global uint*)count;
  if (more > 0 && atomic_add(halves, more) > UINT_MAX - more) atomic_inc(halves + 1);
}

typedef struct {
  Binning bins;
  global ulong* counts;
  local uint* own_copy;
  uint spread;
  uint streak_bin;
  uint streak;
} Visitor;

INLINE void visit(Visitor* counter, Item item, uint index) {
  const uint bin = bin_of(&counter->bins, item.key);
  if (bin == NO_BIN) return;
#if CAPACITY == 0
  if (bin != counter->streak_bin) {
    add_count(&counter->counts[counter->streak_bin], counter->streak);
    counter->streak_bin = bin;
    counter->streak = 0;
  }
  ++counter->streak;
#elif GROUP == 1
  ++counter->own_copy[bin];
#else
  atomic_inc(&counter->own_copy[bin << counter->spread]);
#endif
}

#include "lib/walk.cl"

KERNEL void count_bins(uint first_group, uint packs, uint share, BINNING_PARAMETERS, global ulong* counts,
                       uint spread, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint self = get_local_id(0);
  const uint copies = 1 << spread;
  const uint bins = CAPACITY > 0 ? last + 1 : 0;
  local uint room[CAPACITY > 0 ? CAPACITY : 1];
  for (uint place = self; place < bins * copies; place += GROUP) room[place] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint begin = (first_group + get_group_id(0)) * share;
  Visitor visitor = {{BINNING_ARGUMENTS}, counts, room + self % copies, spread, 0, 0};
  walk_packs(&operands, begin, min(begin + share, packs), &visitor);
  add_count(&counts[visitor.streak_bin], visitor.streak);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint bin = self; bin < bins; bin += GROUP) {
    uint count = 0;
    for (uint copy = 0; copy < copies; ++copy) count += room[bin * copies + (copy + self) % copies];
    add_count(&counts[bin], count);
  }
}
