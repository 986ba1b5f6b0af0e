// The upper triangle T with which `side` reflectors multiply to I - V T V^H, from their taus and from V^H V.
// A work-item takes a row of T, which needs no other.

KERNEL void block_triangle(uint first_group, uint count, uint side, MATRICES(products), MATRICES(taus),
                           MATRICES(triangle)) {
  const uint own = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  if (own >= count * side) return;
  const int row = own % side;
  const Matrix products = MATRIX(products, own / side);
  const Matrix taus = MATRIX(taus, own / side);
  const Matrix triangle = MATRIX(triangle, own / side);
  for (int column = 0; column < side; ++column) {
    value_t sum = from_real((real_t)(column == row));
    UNROLLED_BY(8)
    for (int at = 0; at < column; ++at) sum -=
        times(*address_of(triangle, row, at), *address_of(products, at, column));
    *address_of(triangle, row, column) = times(sum, *address_of(taus, 0, column));
  }
}
