// Adds up `count` runs of `size` items, which follow each other.

KERNEL void sum_parts(uint first_group, uint size, uint count, global const value_t* parts,
                      global value_t* sums) {
  const uint at = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  if (at >= size) return;
  value_t sum = 0;
  UNROLLED_BY(32) for (uint part = 0; part < count; ++part) sum += parts[part * size + at];
  sums[at] = sum;
}
