// Counts the digits of a span of keys at PLACES places, from the bit `shift` on, in COPIES copies.
// Each count is added at counts[(place * DIGITS + digit) * columns + span % columns].

#include "sort/order.cl"

#define COUNTERS (PLACES * DIGITS)
#define UNROLL 8

INLINE void count_key(local uint* own_copy, raw_t raw, ordered_t flip, uint shift) {
  UNROLLED for (uint place = 0; place < PLACES; ++place) {
    local uint* counter = &own_copy[(place * DIGITS + digit_of(raw, flip, shift + 8 * place)) * COPIES];
    GROUP == 1 ? ++*counter : atomic_inc(counter);
  }
}

KERNEL void count_digits(uint first_group, uint size, uint share, uint shift, uint columns, ordered_t flip,
                         global const raw_t* restrict keys, global uint* counts) {
  local uint room[COUNTERS * COPIES];
  const uint self = get_local_id(0);
  for (uint counter = self; counter < COUNTERS * COPIES; counter += GROUP) room[counter] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint span = first_group + get_group_id(0);
  const uint end = min((span + 1) * share, size);
  uint first = span * share + self;
  for (; first + (UNROLL - 1) * GROUP < end; first += UNROLL * GROUP) {
    raw_t own[UNROLL];
    UNROLLED for (uint step = 0; step < UNROLL; ++step) own[step] = keys[first + step * GROUP];
    UNROLLED for (uint step = 0; step < UNROLL; ++step)
        count_key(room + self % COPIES, own[step], flip, shift);
  }
  for (; first < end; first += GROUP) count_key(room + self % COPIES, keys[first], flip, shift);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint counter = self; counter < COUNTERS; counter += GROUP) {
    uint count = 0;
    for (uint copy = 0; copy < COPIES; ++copy) count += room[counter * COPIES + copy];
    if (count > 0) atomic_add(&counts[counter * columns + span % columns], count);
  }
}
