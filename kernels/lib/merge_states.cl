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
