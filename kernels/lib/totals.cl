// Atomic addition to 64-bit totals, whose values are read only after the kernel.

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
INLINE void add_to_total(global ulong* total, ulong more) {
  if (more != 0) atom_add(total, more);
}
#else
INLINE void add_to_total(global ulong* total, ulong more) {
  global uint* halves = (global uint*)total;
  const uint low = more;
  const uint high = (more >> 32) + (low != 0 && atomic_add(halves, low) > UINT_MAX - low);
  if (high != 0) atomic_add(halves + 1, high);
}
#endif
