// Solves systems of SIDE real equations by elimination with partial pivoting. A work-item takes one matrix,
// which stays in its registers: every index is a constant, so rows are swapped by choosing.
//
// With INVERTS there are no right-hand sides, and the solutions are the inverse. `errors` gets the square of
// each matrix's estimated relative error over epsilon, as squared_lu_errors() has it on the host.

#define EACH(index, first) UNROLLED for (int index = 0; index < SIDE; ++index) if (index >= (first))

typedef struct {
  value_t items[SIDE][SIDE];  // L, without its unit diagonal, and U.
  int pivots[SIDE];           // The row that each step has swapped with its own.
} Factors;

INLINE void swap_if(bool swaps, value_t* a, value_t* b) {
  const value_t first = *a;
  *a = swaps ? *b : first;
  *b = swaps ? first : *b;
}

INLINE void factor(Factors* lu) {
  EACH(step, 0) {
    int pivot = step;
    value_t largest = fabs(lu->items[step][step]);
    EACH(row, step + 1) {
      pivot = fabs(lu->items[row][step]) > largest ? row : pivot;
      largest = fmax(largest, fabs(lu->items[row][step]));
    }
    lu->pivots[step] = pivot;
    EACH(row, step + 1)
    EACH(column, 0) swap_if(row == pivot, &lu->items[step][column], &lu->items[row][column]);
    EACH(row, step + 1) {
      lu->items[row][step] = quotient(lu->items[row][step], lu->items[step][step]);
      EACH(column, step + 1) lu->items[row][column] -= lu->items[row][step] * lu->items[step][column];
    }
  }
}

INLINE void swap_rows(const Factors* lu, value_t* x) {
  EACH(step, 0) EACH(row, step + 1) swap_if(row == lu->pivots[step], &x[step], &x[row]);
}

INLINE void substitute(const Factors* lu, value_t* x) {
  EACH(step, 0) EACH(row, step + 1) x[row] -= lu->items[row][step] * x[step];
  EACH(done, 0) {
    const int row = SIDE - 1 - done;
    EACH(column, row + 1) x[row] -= lu->items[row][column] * x[column];
    x[row] = quotient(x[row], lu->items[row][row]);
  }
}

KERNEL void solve_small(uint first_group, uint count, uint columns, MATRICES(matrix), MATRICES(sides),
                        MATRICES(solutions), global value_t* errors) {
  const uint number = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  if (number >= count) return;
  const Matrix matrix = MATRIX(matrix, number);
  const Matrix sides = MATRIX(sides, number);
  const Matrix solutions = MATRIX(solutions, number);

  // Each row is divided by the power of two that is next above its size, which rounds nothing.
  Factors lu;
  value_t scales[SIDE];
  EACH(row, 0) EACH(column, 0) lu.items[row][column] = item_of(matrix, row, column);
  EACH(row, 0) {
    value_t size = 0;
    EACH(column, 0) size += fabs(lu.items[row][column]);
    scales[row] = ldexp((value_t)1, -1 - JOIN(exponent_of_, VALUE)(size));
    EACH(column, 0) lu.items[row][column] *= scales[row];
  }
  factor(&lu);

  // The inverse's columns come first, since the lengths of its rows give the error.
  value_t squared_lengths[SIDE];
  EACH(row, 0) squared_lengths[row] = 0;
  UNROLLED_BY(1) for (int turn = 0; turn < SIDE + (INVERTS ? 0 : (int)columns); ++turn) {
    value_t x[SIDE];
    value_t own_scale = 1;
    EACH(row, 0) {
      x[row] = turn < SIDE ? (row == turn ? 1 : 0) : item_of(sides, row, turn - SIDE) * scales[row];
      own_scale = row == turn ? scales[row] : own_scale;
    }
    // The order of the inverse's columns does not change those lengths.
    if (INVERTS || turn >= SIDE) swap_rows(&lu, x);
    substitute(&lu, x);
    EACH(row, 0) {
      squared_lengths[row] += turn < SIDE ? x[row] * x[row] : 0;
      if (INVERTS || turn >= SIDE)
        *address_of(solutions, row, INVERTS ? turn : turn - SIDE) = x[row] * own_scale;
    }
  }

  value_t error = 0;
  EACH(row, 0)
  EACH(column, row) error += lu.items[row][column] * lu.items[row][column] * squared_lengths[column];
  errors[number] = error;
}
