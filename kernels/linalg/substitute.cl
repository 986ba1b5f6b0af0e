// Solves lower triangular systems of at most WIDTH rows in place. A work-item takes one right-hand side.
// With THEN_UPPER it goes on with the upper triangle, which completes a solution by LU.

// On a GPU, only unrolled loops keep the unknowns in registers.
#if GROUP > 1
#define EACH_ROW(row, first) UNROLLED for (int row = first; row < WIDTH; ++row)
#else
#define EACH_ROW(row, first) for (int row = first; row < rows; ++row)
#endif

INLINE void solve_column(Matrix triangle, Matrix rhs, int rows, int column, bool has_unit_diagonal) {
  // Rows past the last repeat it, so that no load has to wait for a branch.
  const int last = rows - 1;

  value_t unknowns[WIDTH];
  EACH_ROW(row, 0) unknowns[row] = item_of(rhs, min(row, last), column);
  EACH_ROW(row, 0) {
    const int known = min(row, last);
    if (!has_unit_diagonal) unknowns[row] = quotient(unknowns[row], item_of(triangle, known, known));
    EACH_ROW(below, row + 1)
    unknowns[below] -= times(item_of(triangle, min(below, last), known), unknowns[row]);
  }
  EACH_ROW(row, 0) if (row <= last) * address_of(rhs, row, column) = unknowns[row];
}

// An upper triangular system is a lower one when its rows and columns are read backwards.
INLINE void solve_column_backwards(Matrix triangle, Matrix rhs, int rows, int column) {
  triangle = submatrix(triangle, rows - 1, rows - 1);
  triangle.row_step = -triangle.row_step;
  triangle.column_step = -triangle.column_step;
  rhs = submatrix(rhs, rows - 1, 0);
  rhs.row_step = -rhs.row_step;
  solve_column(triangle, rhs, rows, column, false);
}

KERNEL void substitute(uint first_group, MATRICES(triangle), MATRICES(rhs), uint count, uint rows,
                       uint columns, uint has_unit_diagonal) {
  const uint global_id = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  if (global_id >= count * columns) return;
  const Matrix triangle = MATRIX(triangle, global_id / columns);
  const Matrix rhs = MATRIX(rhs, global_id / columns);
  solve_column(triangle, rhs, rows, global_id % columns, has_unit_diagonal);
  if (THEN_UPPER) solve_column_backwards(triangle, rhs, rows, global_id % columns);
}
