// The histogram pass of a radix sort. A group counts the digits of a span of keys at PLACES digit places,
// from the bit `shift` on. It keeps COPIES copies of each counter in local memory, to spread the atomics.
// Each count is added to counts[(digit_place * DIGITS + digit) * columns + span % columns].

#include "sort/order.cl"

#define COUNTERS (PLACES * DIGITS)
#define UNROLL 8

INLINE void count_key(local uint* own_copy, raw_t raw, ordered_t flip, uint shift) {
  UNROLLED for (uint digit_place = 0; digit_place < PLACES; ++digit_place) {
    local uint* counter =
        &own_copy[(digit_place * DIGITS + digit_of(raw, flip, shift + 8 * digit_place)) * COPIES];
    GROUP == 1 ? ++*counter : atomic_inc(counter);
  }
}

KERNEL void count_digits(uint first_group, uint size, uint span_size, uint shift, uint columns,
                         ordered_t flip, global const raw_t* restrict keys, global uint* counts) {
  local uint histograms[COUNTERS * COPIES];
  const uint local_id = get_local_id(0);
  for (uint counter = local_id; counter < COUNTERS * COPIES; counter += GROUP) histograms[counter] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  // The group counts its span in local memory. All loads come before the first use, so that they are in
  // flight together.
  const uint span = first_group + get_group_id(0);
  const uint end = min((span + 1) * span_size, size);
  uint first = span * span_size + local_id;
  for (; first + (UNROLL - 1) * GROUP < end; first += UNROLL * GROUP) {
    raw_t loaded[UNROLL];
    UNROLLED for (uint step = 0; step < UNROLL; ++step) loaded[step] = keys[first + step * GROUP];
    UNROLLED for (uint step = 0; step < UNROLL; ++step)
        count_key(histograms + local_id % COPIES, loaded[step], flip, shift);
  }
  for (; first < end; first += GROUP) count_key(histograms + local_id % COPIES, keys[first], flip, shift);
  barrier(CLK_LOCAL_MEM_FENCE);

  // The copies of each counter are summed and added to the global counts.
  for (uint counter = local_id; counter < COUNTERS; counter += GROUP) {
    uint count = 0;
    for (uint copy = 0; copy < COPIES; ++copy) count += histograms[counter * COPIES + copy];
    if (count > 0) atomic_add(&counts[counter * columns + span % columns], count);
  }
}
