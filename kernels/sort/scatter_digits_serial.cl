// One pass of a radix sort, for groups of one work-item. See scatter_digits.cl.

#include "sort/order.cl"

KERNEL void scatter_digits_serial(uint first_group, uint size, uint share, uint shift, uint columns,
                                  ordered_t flip, global const uint* starts, global uint* board,
                                  global const raw_t* restrict keys, global raw_t* restrict routed_keys,
                                  global const payload_t* restrict payload,
                                  global payload_t* restrict routed_payload) {
  const uint span = first_group + get_group_id(0);
  uint next[DIGITS];
  for (uint digit = 0; digit < DIGITS; ++digit) next[digit] = starts[digit * columns + span];
  for (uint item = span * share; item < min((span + 1) * share, size); ++item) {
    const uint place = next[digit_of(keys[item], flip, shift)]++;
    routed_keys[place] = keys[item];
    if (HAS_PAYLOAD) {
      payload_t carried = item;
      IF_GIVEN(payload) carried = payload[item];
      routed_payload[place] = carried;
    }
  }
}
