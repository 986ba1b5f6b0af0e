// For each of `size` positions, the median of the COUNT integers that lie at `offsets` from it. With an even
// COUNT it is the larger of the middle two.
//
// This is forgetful selection, in registers. Neither the least nor the largest of more than half the items
// can be the median, so both make way for the next item, until three are left.

#define KEPT (COUNT / 2 + 2)

INLINE void order_pair(value_t* low, value_t* high) {
  const value_t least = min(*low, *high);
  *high = max(*low, *high);
  *low = least;
}

// Puts the least of the first `count` items first, and the largest last. The loops have fixed bounds, so that
// they unroll.
INLINE void move_extremes_out(value_t* kept, int count) {
  UNROLLED for (int at = 0; at < KEPT / 2; ++at) {
    if (at < count / 2) order_pair(&kept[at], &kept[count - 1 - at]);
  }
  UNROLLED for (int at = 1; at <= KEPT / 2; ++at) {
    if (at < (count + 1) / 2) order_pair(&kept[0], &kept[at]);
  }
  UNROLLED for (int at = 1; at < KEPT; ++at) {
    if (at >= count / 2 && at < count - 1) order_pair(&kept[at], &kept[count - 1]);
  }
}

KERNEL void median_filter(uint first_group, uint size, uint span_size, global const value_t* restrict items,
                          global const int* restrict offsets, global value_t* restrict medians) {
  const int begin = (first_group + get_group_id(0)) * span_size;
  const int end = min(begin + span_size, size);
  for (int position = begin + get_local_id(0); position < end; position += GROUP) {
    // One more item, which is the largest of all, makes an even count odd.
#define ITEM(number) ((number) < COUNT ? items[position + offsets[number]] : HIGHEST)
    value_t kept[KEPT];
    UNROLLED for (int at = 0; at < KEPT; ++at) kept[at] = ITEM(at);
    UNROLLED for (int count = KEPT; count >= 3; --count) {
      move_extremes_out(kept, count);
      if (count > 3) kept[0] = ITEM(2 * KEPT - count);
    }
    medians[position] = kept[1];
  }
}
