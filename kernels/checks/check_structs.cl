// Each work-item says whether structs survive a private array, as the other kernels need them to.

typedef struct {
  long wide;
  int narrow;
} Pair;

INLINE Pair pair_of(int number) {
  const Pair pair = {number, number + 1};
  return pair;
}

KERNEL void check_structs(uint first_group, global uchar* verdicts) {
  const int local_id = get_local_id(0);
  Pair pairs[4];
  UNROLLED for (int at = 0; at < 4; ++at) pairs[at] = pair_of(local_id + at);
  int total = 0;
  UNROLLED for (int at = 0; at < 4; ++at) {
    const Pair pair = pairs[at];
    total += pair.wide + pair.narrow;
  }
  verdicts[local_id] = total == 8 * local_id + 16;
}
