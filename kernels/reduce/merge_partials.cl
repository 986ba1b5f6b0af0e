// Merges the partial states that fold.cl left, where there are too many outputs to finish on the host.
// `carry_in` holds the states of earlier tiles, or is null. The merged states go to `carry_out` or, if that
// is null, are finished into `results` from the index `first` on.
#include "lib/merge_states.cl"

KERNEL void merge_partials(uint first_group, uint outputs, uint splits, uint work_items_per_output,
                           global const State* partials, global const State* carry_in,
                           global State* carry_out, global result_t* results, uint first, real_t ddof) {
  local State temp[GROUP];
  const uint outputs_per_group = GROUP / work_items_per_output;
  const uint worker = get_local_id(0) / outputs_per_group;
  const uint output =
      (first_group + get_group_id(0)) * outputs_per_group + get_local_id(0) % outputs_per_group;

  State total = identity();
  if (output < outputs && worker == 0) IF_GIVEN(carry_in) total = carry_in[output];
  total = merge_splits(total, partials, outputs, splits, output, work_items_per_output, temp);

  if (output >= outputs || worker != 0) return;
  if (carry_out) {
    carry_out[output] = total;
  } else {
    results[first + output] = finish(total, ddof);
  }
}
