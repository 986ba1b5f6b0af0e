// Each work-item says whether shuffles and votes reach the neighbours that lib/vendor.cl promises.

#include "lib/vendor.cl"

KERNEL void check_sub_group(uint first_group, global uchar* verdicts) {
  const uint local_id = get_local_id(0);
  const uint first = local_id / SUB_GROUP * SUB_GROUP;
  bool is_right = true;
  for (uint stride = 0; stride < SUB_GROUP; ++stride)
    is_right &=
        shuffle_word(7 * local_id, local_id - stride) == 7 * (first + (local_id - stride) % SUB_GROUP);

  uint alike = 0;
  for (uint other = 0; other < SUB_GROUP; ++other)
    alike |= (uint)(!((first + other) % 3) == !(local_id % 3)) << other;
  verdicts[local_id] = is_right & (match_flag(local_id % 3) == alike);
}
