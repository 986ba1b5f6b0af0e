// One pass of a radix sort, for groups of one work-item. It takes the parameters of scatter_digits.cl.

#include "sort/order.cl"

KERNEL void scatter_digits_serial(uint first_group, uint size, uint span_size, uint shift, uint columns,
                                  ordered_t flip, global const uint* starts, global uint* span_status,
                                  global const raw_t* restrict keys, global raw_t* restrict scattered_keys,
                                  global const payload_t* restrict payload,
                                  global payload_t* restrict scattered_payload) {
  const uint span = first_group + get_group_id(0);
  uint offsets[DIGITS];
  for (uint digit = 0; digit < DIGITS; ++digit) offsets[digit] = starts[digit * columns + span];
  for (uint item = span * span_size; item < min((span + 1) * span_size, size); ++item) {
    const uint index = offsets[digit_of(keys[item], flip, shift)]++;
    scattered_keys[index] = keys[item];
    if (HAS_PAYLOAD) {
      payload_t own_payload = item;
      IF_GIVEN(payload) own_payload = payload[item];
      scattered_payload[index] = own_payload;
    }
  }
}
