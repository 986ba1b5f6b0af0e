// Merges the reducer states of `workers` work-items, a power of two, whose local ids lie `spacing` apart.
// `worker` is the caller's index among them, and worker 0 gets the result. With ORDERED, the states merge in
// the workers' order. Every work-item of the group has to call it, and `temp` holds GROUP states.
INLINE State merge_across(State state, uint worker, uint workers, uint spacing, local State* temp) {
#if GROUP > 1
  const uint local_id = get_local_id(0);
  temp[local_id] = state;
  barrier(CLK_LOCAL_MEM_FENCE);

#if ORDERED
  for (uint stride = 1; stride < workers; stride *= 2) {
    if (worker % (2 * stride) == 0) temp[local_id] = state = merge(state, temp[local_id + stride * spacing]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#else
  for (uint stride = workers / 2; stride > 0; stride /= 2) {
    if (worker < stride) temp[local_id] = state = merge(state, temp[local_id + stride * spacing]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#endif
#endif
  return state;
}

// Merges an output's partial states, of which each split has `outputs`, after `total`. `workers` work-items
// share the output, and lie GROUP / workers apart. Worker 0 gets the result. Every work-item of the group has
// to call it.
INLINE State merge_splits(State total, global const State* partials, uint outputs, uint splits, uint output,
                          uint workers, local State* temp) {
  const uint worker = get_local_id(0) / (GROUP / workers);
  // Each worker takes a contiguous run of splits, which keeps their order.
  const uint share = (splits + workers - 1) / workers;
  const uint end = output < outputs ? min((worker + 1) * share, splits) : 0;
  UNROLLED_BY(4)
  for (uint split = worker * share; split < end; ++split)
    total = merge(total, partials[split * outputs + output]);
  return merge_across(total, worker, workers, GROUP / workers, temp);
}
