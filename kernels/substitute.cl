// Solves lower triangular systems of at most WIDTH rows in place. A work-item takes one right-hand side.

// On a GPU, only unrolled loops keep the unknowns in registers.
#if GROUP > 1
#define EACH_ROW(row, first) UNROLLED for (int row = first; row < WIDTH; ++row)
#else
#define EACH_ROW(row, first) for (int row = first; row < rows; ++row)
#endif

KERNEL void substitute(uint first_group, MATRICES(triangle), MATRICES(sides), uint count, uint rows,
                       uint columns, uint has_unit_diagonal) {
  const uint number = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  if (number >= count * columns) return;
  const Matrix triangle = MATRIX(triangle, number / columns);
  const Matrix sides = MATRIX(sides, number / columns);
  const int column = number % columns;
  // Rows past it repeat it, so that no load has to wait for a branch.
  const int last = rows - 1;

  value_t unknowns[WIDTH];
  EACH_ROW(row, 0) unknowns[row] = item_of(sides, min(row, last), column);
  EACH_ROW(row, 0) {
    const int known = min(row, last);
    if (!has_unit_diagonal) unknowns[row] = quotient(unknowns[row], item_of(triangle, known, known));
    EACH_ROW(below, row + 1)
    unknowns[below] -= times(item_of(triangle, min(below, last), known), unknowns[row]);
  }
  EACH_ROW(row, 0) if (row <= last) * place_in(sides, row, column) = unknowns[row];
}
