// Solves lower triangular systems of at most WIDTH rows in place. A work-item takes one right-hand side.

KERNEL void substitute(uint first_group, MATRICES(triangle), MATRICES(sides), uint count, uint rows,
                       uint columns, uint has_unit_diagonal) {
  const uint number = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  if (number >= count * columns) return;
  const Matrix triangle = MATRIX(triangle, number / columns);
  const Matrix sides = MATRIX(sides, number / columns);
  const int column = number % columns;

  value_t unknowns[WIDTH];
  for (int row = 0; row < rows; ++row) unknowns[row] = item_of(sides, row, column);
  for (int row = 0; row < rows; ++row) {
    const value_t known =
        has_unit_diagonal ? unknowns[row] : quotient(unknowns[row], item_of(triangle, row, row));
    *place_in(sides, row, column) = known;
    for (int below = row + 1; below < rows; ++below)
      unknowns[below] -= times(item_of(triangle, below, row), known);
  }
}
