// Each work-item says whether shuffles and votes reach the neighbours that lib/vendor.cl promises.

#include "lib/vendor.cl"

KERNEL void check_sub_group(uint first_group, global uchar* verdicts) {
  const uint self = get_local_id(0);
  const uint first = self / SUB_GROUP * SUB_GROUP;
  bool is_right = true;
  for (uint reach = 0; reach < SUB_GROUP; ++reach)
    is_right &= shuffle_word(7 * self, self - reach) == 7 * (first + (self - reach) % SUB_GROUP);

  uint alike = 0;
  for (uint lane = 0; lane < SUB_GROUP; ++lane) alike |= (uint)(!((first + lane) % 3) == !(self % 3)) << lane;
  verdicts[self] = is_right & (members_alike(self % 3) == alike);
}
