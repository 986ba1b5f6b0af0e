// A number that no earlier round has reached needs `round` piles if taking one away leaves a reached number.
kernel void grow(global const int* before, int count, global const int* rising_sizes, int size_count,
                 int round, global int* fewest) {
  const int number = get_global_id(0);
  if (number >= count || before[number] >= 0) return;
  for (int at = 0; at < size_count && rising_sizes[at] <= number; ++at) {
    if (before[number - rising_sizes[at]] >= 0) {
      fewest[number] = round;
      return;
    }
  }
}
