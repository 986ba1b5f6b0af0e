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
  if (output < outputs) {
    if (worker == 0) IF_GIVEN(carry_in) total = carry_in[output];
    // Each worker takes a contiguous run of splits, which keeps their order.
    const uint splits_per_worker = (splits + work_items_per_output - 1) / work_items_per_output;
    UNROLLED_BY(4)
    for (uint split = worker * splits_per_worker; split < min((worker + 1) * splits_per_worker, splits);
         ++split) {
      total = merge(total, partials[split * outputs + output]);
    }
  }
  total = merge_across(total, worker, work_items_per_output, outputs_per_group, temp);

  if (output >= outputs || worker != 0) return;
  if (carry_out) {
    carry_out[output] = total;
  } else {
    results[first + output] = finish(total, ddof);
  }
}
