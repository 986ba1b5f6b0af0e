// The upper triangle T with which `side` reflectors multiply to I - V T V^H, from their taus and from V^H V.
// A group takes a row of T, which needs no other: each of its items is subtracted from the later ones, times
// a row of V^H V.

KERNEL void block_triangle(uint first_group, uint side, MATRICES(products), MATRICES(taus),
                           MATRICES(triangle)) {
  const uint number = (first_group + get_group_id(0)) / side;
  const int row = (first_group + get_group_id(0)) % side;
  const Matrix products = MATRIX(products, number);
  const Matrix taus = MATRIX(taus, number);
  const Matrix triangle = MATRIX(triangle, number);
  local value_t sums[MOST_SIDE];
  for (int column = get_local_id(0); column < side; column += GROUP)
    sums[column] = from_real((real_t)(column == row));
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int at = row; at + 1 < side; ++at) {
    const value_t item = times(sums[at], *address_of(taus, 0, at));
    for (int column = at + 1 + get_local_id(0); column < side; column += GROUP)
      sums[column] -= times(item, *address_of(products, at, column));
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int column = get_local_id(0); column < side; column += GROUP)
    *address_of(triangle, row, column) = times(sums[column], *address_of(taus, 0, column));
}
