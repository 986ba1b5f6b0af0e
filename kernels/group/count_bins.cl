// A histogram: adds the number of keys in each bin to 64-bit counts.
//
// If CAPACITY is not 0, a group first counts in that many counters in local memory. It keeps 2^log2_copies
// copies of each bin side by side, so that neighbouring work-items share neither a counter nor a bank,
// however the keys fall. Otherwise a work-item adds each run of keys in one bin to the global counts.

#include "group/binning.cl"
#include "lib/totals.cl"

typedef struct {
  Binning bins;
  global ulong* counts;
  local uint* own_copy;
  uint log2_copies;
  uint run_bin;
  uint run_length;
} Visitor;

INLINE void visit(Visitor* counter, Item item, uint index) {
  const uint bin = bin_of(&counter->bins, item.key);
  if (bin == NO_BIN) return;
#if CAPACITY == 0
  if (bin != counter->run_bin) {
    add_to_total(&counter->counts[counter->run_bin], counter->run_length);
    counter->run_bin = bin;
    counter->run_length = 0;
  }
  ++counter->run_length;
#elif GROUP == 1
  ++counter->own_copy[bin];
#else
  atomic_inc(&counter->own_copy[bin << counter->log2_copies]);
#endif
}

#include "lib/walk.cl"

KERNEL void count_bins(uint first_group, uint packs, uint span_size, BINNING_PARAMETERS, global ulong* counts,
                       uint log2_copies, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint local_id = get_local_id(0);
  const uint copies = 1 << log2_copies;
  const uint bins = CAPACITY > 0 ? last + 1 : 0;
  local uint histograms[CAPACITY > 0 ? CAPACITY : 1];
  for (uint index = local_id; index < bins * copies; index += GROUP) histograms[index] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint begin = (first_group + get_group_id(0)) * span_size;
  Visitor visitor = {{BINNING_ARGUMENTS}, counts, histograms + local_id % copies, log2_copies, 0, 0};
  walk_packs(&operands, begin, min(begin + span_size, packs), &visitor);
  add_to_total(&counts[visitor.run_bin], visitor.run_length);
  barrier(CLK_LOCAL_MEM_FENCE);

  // The copies of each bin are summed and added to the global counts.
  for (uint bin = local_id; bin < bins; bin += GROUP) {
    uint count = 0;
    for (uint copy = 0; copy < copies; ++copy) count += histograms[bin * copies + (copy + local_id) % copies];
    add_to_total(&counts[bin], count);
  }
}
