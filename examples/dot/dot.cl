// Each work-group leaves the sum of its share of the products. The size of a group is a power of two.
kernel void dot_groups(global const float* x, global const float* y, ulong count, global float* sums,
                       local float* room) {
  float sum = 0;
  for (size_t at = get_global_id(0); at < count; at += get_global_size(0)) sum += x[at] * y[at];

  const size_t self = get_local_id(0);
  room[self] = sum;
  for (size_t reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self < reach) room[self] += room[self + reach];
  }
  if (self == 0) sums[get_group_id(0)] = room[0];
}
