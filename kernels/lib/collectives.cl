// Work-group scans, reductions and broadcasts. The including file defines the type Aggregate, an associative
// join(earlier, later) and its identity, empty_aggregate().
//
// Every work-item of the group has to make each call. `temp` holds GROUP aggregates, and is free again
// afterwards.

typedef Aggregate ShuffleValue;
#include "lib/shuffle.cl"

// Returns the exclusive prefix of the work-items' values, and sets `total` to the aggregate of them all.
INLINE Aggregate exclusive_scan_group(Aggregate value, Aggregate* total, local Aggregate* temp) {
  const uint local_id = get_local_id(0);
  Aggregate prefix = empty_aggregate();
#if GROUP == 1
  *total = value;
#elif SUB_GROUP > 1
  // Each sub-group scans its values by shuffles, and leaves its total in local memory.
  const uint sub_group_local_id = local_id % SUB_GROUP;
  UNROLLED for (uint stride = 1; stride < SUB_GROUP; stride *= 2) {
    const Aggregate earlier = shuffle_value(value, sub_group_local_id - stride);
    if (sub_group_local_id >= stride) value = join(earlier, value);
  }
  if (sub_group_local_id == SUB_GROUP - 1) temp[local_id / SUB_GROUP] = value;
  const Aggregate neighbour = shuffle_value(value, sub_group_local_id - 1);
  barrier(CLK_LOCAL_MEM_FENCE);

  // Every work-item then scans the sub-groups' totals serially.
  *total = empty_aggregate();
  UNROLLED for (uint sub_group = 0; sub_group < GROUP / SUB_GROUP; ++sub_group) {
    if (sub_group == local_id / SUB_GROUP) prefix = *total;
    *total = join(*total, temp[sub_group]);
  }
  if (sub_group_local_id > 0) prefix = join(prefix, neighbour);
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  // Without sub-groups, a Hillis-Steele scan runs in local memory.
  temp[local_id] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint stride = 1; stride < GROUP; stride *= 2) {
    if (local_id >= stride) value = join(temp[local_id - stride], value);
    barrier(CLK_LOCAL_MEM_FENCE);
    temp[local_id] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (local_id > 0) prefix = temp[local_id - 1];
  *total = temp[GROUP - 1];
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  return prefix;
}

// Reduces, in any order, the values of every `workers` neighbouring work-items. The first of them gets the
// result. `workers` is a power of two.
INLINE Aggregate reduce_across(Aggregate value, uint workers, local Aggregate* temp) {
  const uint local_id = get_local_id(0);
  if (workers > SUB_GROUP) {
    temp[local_id] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint stride = workers / 2; stride >= SUB_GROUP; stride /= 2) {
      if (local_id % workers < stride) temp[local_id] = value = join(value, temp[local_id + stride]);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
#if SUB_GROUP > 1
  for (uint stride = min(workers, (uint)SUB_GROUP) / 2; stride > 0; stride /= 2)
    value = join(value, shuffle_value(value, local_id + stride));
#endif
  return value;
}

// Gives every `workers` neighbouring work-items the value of the first of them.
INLINE Aggregate broadcast_across(Aggregate value, uint workers, local Aggregate* temp) {
  if (workers == 1) return value;
  const uint leader = get_local_id(0) / workers * workers;
#if SUB_GROUP > 1
  if (workers <= SUB_GROUP) return shuffle_value(value, leader);
#endif
  if (get_local_id(0) == leader) temp[leader] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  value = temp[leader];
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

// Reduces the whole group's values in any order, and gives every work-item the result.
INLINE Aggregate all_reduce_group(Aggregate value, local Aggregate* temp) {
#if SUB_GROUP > 1
  // Each sub-group reduces its own by shuffles, which takes fewer barriers.
  value = reduce_across(value, SUB_GROUP, temp);
  if (get_local_id(0) % SUB_GROUP == 0) temp[get_local_id(0) / SUB_GROUP] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  value = temp[0];
  UNROLLED for (uint sub_group = 1; sub_group < GROUP / SUB_GROUP; ++sub_group) value =
      join(value, temp[sub_group]);
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
#else
  return broadcast_across(reduce_across(value, GROUP, temp), GROUP, temp);
#endif
}
