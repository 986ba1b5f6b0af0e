// Solves one lower triangular system of at most GROUP rows in place. A group takes COLUMNS right-hand sides,
// and each of its work-items one row of them. The rows become known in turn, and pass through local memory.

// So many of a row's entries are loaded at once, ahead of their turns.
#define BATCH 8
#define EACH_COLUMN UNROLLED for (int column = 0; column < COLUMNS; ++column)
#define EACH_TURN UNROLLED for (int turn = 0; turn < BATCH; ++turn)

KERNEL void substitute_block(uint first_group, MATRICES(triangle), MATRICES(rhs), uint rows, uint columns,
                             uint has_unit_diagonal) {
  const int first_column = (first_group + get_group_id(0)) * COLUMNS;
  const Matrix triangle = MATRIX(triangle, 0);
  const Matrix rhs = MATRIX(rhs, 0);
  // Rows and columns past the last repeat it, and are not stored.
  const int own = get_local_id(0);
  const int row = min(own, (int)rows - 1);
  const int last_column = columns - 1;
  value_t unknowns[COLUMNS];
  EACH_COLUMN unknowns[column] = item_of(rhs, row, min(first_column + column, last_column));
  const value_t diagonal = item_of(triangle, row, row);

  // Turns alternate between the two rows, so one barrier suffices for each.
  local value_t known[2][COLUMNS];
  value_t next_entries[BATCH];
  EACH_TURN next_entries[turn] = item_of(triangle, row, min(turn, row));
  for (int first = 0; first < rows; first += BATCH) {
    value_t entries[BATCH];
    EACH_TURN entries[turn] = next_entries[turn];
    EACH_TURN next_entries[turn] = item_of(triangle, row, min(first + BATCH + turn, row));
    EACH_TURN {
      if (own == first + turn) {
        if (!has_unit_diagonal) EACH_COLUMN unknowns[column] = quotient(unknowns[column], diagonal);
        EACH_COLUMN known[turn % 2][column] = unknowns[column];
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (own > first + turn) EACH_COLUMN unknowns[column] -= times(entries[turn], known[turn % 2][column]);
    }
  }
  EACH_COLUMN {
    if (own < rows && first_column + column <= last_column)
      *address_of(rhs, own, first_column + column) = unknowns[column];
  }
}
