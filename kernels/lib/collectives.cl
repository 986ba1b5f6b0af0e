// Work-group collectives over the type Run, with its associative join(earlier, later) and no_run().
// Every work-item of the group has to call them. `room` holds GROUP runs, and is free again afterwards.

#include "lib/shuffle.cl"

// Returns the join of the earlier work-items' runs, and gives that of all as `total`.
INLINE Run scan_group(Run run, Run* total, local Run* room) {
  const uint self = get_local_id(0);
  Run before = no_run();
#if GROUP == 1
  *total = run;
#elif SUB_GROUP > 1
  const uint lane = self % SUB_GROUP;
  UNROLLED for (uint reach = 1; reach < SUB_GROUP; reach *= 2) {
    const Run earlier = shuffled(run, lane - reach);
    if (lane >= reach) run = join(earlier, run);
  }
  if (lane == SUB_GROUP - 1) room[self / SUB_GROUP] = run;
  const Run neighbour = shuffled(run, lane - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  *total = no_run();
  UNROLLED for (uint part = 0; part < GROUP / SUB_GROUP; ++part) {
    if (part == self / SUB_GROUP) before = *total;
    *total = join(*total, room[part]);
  }
  if (lane > 0) before = join(before, neighbour);
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  room[self] = run;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint reach = 1; reach < GROUP; reach *= 2) {
    if (self >= reach) run = join(room[self - reach], run);
    barrier(CLK_LOCAL_MEM_FENCE);
    room[self] = run;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (self > 0) before = room[self - 1];
  *total = room[GROUP - 1];
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  return before;
}

// Joins the runs of each team of `size` neighbours, a power of two, in any order. Its first member gets the
// result.
INLINE Run join_team(Run run, uint size, local Run* room) {
  const uint self = get_local_id(0);
  if (size > SUB_GROUP) {
    room[self] = run;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint reach = size / 2; reach >= SUB_GROUP; reach /= 2) {
      if (self % size < reach) room[self] = run = join(run, room[self + reach]);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
#if SUB_GROUP > 1
  for (uint reach = min(size, (uint)SUB_GROUP) / 2; reach > 0; reach /= 2)
    run = join(run, shuffled(run, self + reach));
#endif
  return run;
}

// Gives all the members of each team its first member's run.
INLINE Run share_in_team(Run run, uint size, local Run* room) {
  if (size == 1) return run;
  const uint leader = get_local_id(0) / size * size;
#if SUB_GROUP > 1
  if (size <= SUB_GROUP) return shuffled(run, leader);
#endif
  if (get_local_id(0) == leader) room[leader] = run;
  barrier(CLK_LOCAL_MEM_FENCE);
  run = room[leader];
  barrier(CLK_LOCAL_MEM_FENCE);
  return run;
}

// Gives every work-item the join of all the runs, in any order.
INLINE Run join_group(Run run, local Run* room) {
  return share_in_team(join_team(run, GROUP, room), GROUP, room);
}
