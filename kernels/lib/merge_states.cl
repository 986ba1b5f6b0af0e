// Merges the states of a team: `size` work-items, a power of two, whose local ids lie `spacing` apart.
// Member 0 gets the result. Every work-item of the group has to call it; `room` holds GROUP states.
INLINE State merge_team(State state, uint member, uint size, uint spacing, local State* room) {
#if GROUP > 1
  const uint self = get_local_id(0);
  room[self] = state;
  barrier(CLK_LOCAL_MEM_FENCE);

#if ORDERED
  for (uint reach = 1; reach < size; reach *= 2) {
    if (member % (2 * reach) == 0) room[self] = state = merge(state, room[self + reach * spacing]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#else
  for (uint reach = size / 2; reach > 0; reach /= 2) {
    if (member < reach) room[self] = state = merge(state, room[self + reach * spacing]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#endif
#endif
  return state;
}
