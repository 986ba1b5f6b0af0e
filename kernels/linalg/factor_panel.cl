// Gaussian elimination with partial pivoting in a panel of at most WIDTH columns, whose first row is that of
// its first column. Rows are swapped whole, in the right-hand sides too.
//
// Each of a matrix's `parts` groups holds HEIGHT rows of the panel. Step s eliminates column s - 1, and then
// posts the group's best row for column s on a board. Between steps, several groups meet (GRID_SYNC), or else
// need a new launch.

typedef struct {
  real_t size;
  uint row;
} Run;

INLINE Run no_run(void) {
  const Run none = {-1, 0};
  return none;
}

INLINE Run join(Run a, Run b) { return b.size > a.size || (b.size == a.size && b.row < a.row) ? b : a; }

#include "lib/collectives.cl"

typedef struct {
  Matrix items;
  int width, part, parts;
  int top, height;  // Of the group's rows.
  local value_t (*rows)[WIDTH + 1];
  local Run* room;
} Panel;

// Each group's candidate and its row, and last the row that the pivot displaces. Steps take turns on two.
typedef struct {
  global Run* candidates;
  global value_t* rows;
} Board;

INLINE Board board_of(const Panel* panel, Board both, int step) {
  const Board board = {both.candidates + step % 2 * panel->parts,
                       both.rows + step % 2 * (panel->parts + 1) * panel->width};
  return board;
}

INLINE bool holds(const Panel* panel, int row) {
  return row >= panel->top && row < panel->top + panel->height;
}

INLINE void post_candidate(const Panel* panel, Board board, int column) {
  Run best = no_run();
  for (int row = get_local_id(0); row < panel->height; row += GROUP) {
    const real_t size = size_of(panel->rows[row][column]);
    // A NaN wins, so that it shows in the result.
    const Run candidate = {isnan(size) ? INFINITY : size, panel->top + row};
    if (panel->top + row >= column) best = join(best, candidate);
  }
  best = join_group(best, panel->room);
  if (get_local_id(0) == 0) board.candidates[panel->part] = best;
  for (int at = get_local_id(0); at < panel->width; at += GROUP) {
    if (best.size >= 0) board.rows[panel->part * panel->width + at] = panel->rows[best.row - panel->top][at];
    if (holds(panel, column))
      board.rows[panel->parts * panel->width + at] = panel->rows[column - panel->top][at];
  }
}

// Moves the best of the candidates to the diagonal, and into `pivot_row`. Returns where it was.
INLINE int take_pivot(const Panel* panel, Board board, int column, local value_t* pivot_row) {
  Run best = no_run();
  for (int part = get_local_id(0); part < panel->parts; part += GROUP)
    best = join(best, board.candidates[part]);
  const int pivot = join_group(best, panel->room).row;
  for (int at = get_local_id(0); at < panel->width; at += GROUP) {
    pivot_row[at] = board.rows[pivot / HEIGHT * panel->width + at];
    if (holds(panel, pivot))
      panel->rows[pivot - panel->top][at] = board.rows[panel->parts * panel->width + at];
    if (holds(panel, column)) panel->rows[column - panel->top][at] = pivot_row[at];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return pivot;
}

INLINE void eliminate(const Panel* panel, int column, local const value_t* pivot_row) {
  const int first_below = max(column + 1 - panel->top, 0);
  // Below a pivot of 0 there are only zeros. The host finds it on the diagonal.
  for (int row = first_below + get_local_id(0); row < panel->height; row += GROUP) {
    if (size_of(pivot_row[column]) != 0)
      panel->rows[row][column] = quotient(panel->rows[row][column], pivot_row[column]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_POSITION(below, panel->height - first_below, right, panel->width - column - 1, WIDTH) {
    local value_t* row = panel->rows[first_below + below];
    row[column + 1 + right] -= times(row[column], pivot_row[column + 1 + right]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// All the matrix's groups share the columns from `begin` up to `end`.
INLINE void swap_rows(const Panel* panel, Matrix matrix, int one, int other, int begin, int end) {
  if (one == other) return;
  for (int column = begin + panel->part * GROUP + get_local_id(0); column < end;
       column += panel->parts * GROUP) {
    const value_t kept = *place_in(matrix, one, column);
    *place_in(matrix, one, column) = *place_in(matrix, other, column);
    *place_in(matrix, other, column) = kept;
  }
}

KERNEL void factor_panel(uint first_group, MATRICES(matrix), MATRICES(sides), uint side, uint side_count,
                         uint first, uint width, uint parts, uint first_step, uint last_step,
                         global Run* candidates, global value_t* posted_rows, global uint* arrivals,
                         uint arrived) {
  const uint number = (first_group + get_group_id(0)) / parts;
  const int part = (first_group + get_group_id(0)) % parts;
  const Matrix matrix = MATRIX(matrix, number);
  const Matrix sides = MATRIX(sides, number);
  const Board both = {candidates + number * 2 * parts, posted_rows + number * 2 * (parts + 1) * width};

  local value_t rows[HEIGHT][WIDTH + 1];
  local value_t pivot_row[WIDTH];
  local Run room[GROUP];
  const Panel panel = {corner_of(matrix, first + part * HEIGHT, first),  width, part, parts, part * HEIGHT,
                       min((int)(side - first) - part * HEIGHT, HEIGHT), rows,  room};
  EACH_POSITION(row, panel.height, column, panel.width, WIDTH)
  rows[row][column] = panel.items.items[row * matrix.row_step + column];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int column = (int)first_step - 1; column < (int)last_step; ++column) {
    int pivot = column;
    if (column >= 0) {
      pivot = take_pivot(&panel, board_of(&panel, both, column), column, pivot_row);
      eliminate(&panel, column, pivot_row);
    }
    if (column + 1 < width) post_candidate(&panel, board_of(&panel, both, column + 1), column + 1);
    arrive(arrivals);
    swap_rows(&panel, matrix, first + column, first + pivot, 0, first);
    swap_rows(&panel, matrix, first + column, first + pivot, first + width, side);
    swap_rows(&panel, sides, first + column, first + pivot, 0, side_count);
    await_arrivals(arrivals, arrived += parts);
  }

  EACH_POSITION(row, panel.height, column, panel.width, WIDTH)
  panel.items.items[row * matrix.row_step + column] = rows[row][column];
}
