// LU factorisation with partial pivoting of a panel of at most WIDTH columns, which starts on the diagonal at
// `first`. Rows are swapped whole, in the right-hand sides too.
//
// Each of a matrix's `groups` groups holds HEIGHT rows of the panel. Step s eliminates column s - 1, and then
// publishes the group's candidate for the pivot of column s. Between steps, several groups need either a grid
// sync (GRID_SYNC) or a new launch.

// The aggregate is a candidate for the pivot. The largest magnitude wins, and among equals the first row.
typedef struct {
  real_t magnitude;
  uint row;
} Aggregate;

INLINE Aggregate empty_aggregate(void) {
  const Aggregate none = {-1, 0};
  return none;
}

INLINE Aggregate join(Aggregate a, Aggregate b) {
  return b.magnitude > a.magnitude || (b.magnitude == a.magnitude && b.row < a.row) ? b : a;
}

#include "lib/collectives.cl"

typedef struct {
  Matrix items;
  int width, group, groups;
  int top, height;  // These locate the group's rows within the panel.
  local value_t (*rows)[WIDTH + 1];
  local Aggregate* temp;
} Panel;

// Each group publishes its candidate and that row's items. After those rows comes the one that the pivot
// displaces. Steps alternate between two such buffers.
typedef struct {
  global Aggregate* candidates;
  global value_t* rows;
} Candidates;

INLINE Candidates candidates_of(const Panel* panel, Candidates buffers, int step) {
  const Candidates published = {buffers.candidates + step % 2 * panel->groups,
                                buffers.rows + step % 2 * (panel->groups + 1) * panel->width};
  return published;
}

INLINE bool holds(const Panel* panel, int row) {
  return row >= panel->top && row < panel->top + panel->height;
}

INLINE void publish_candidate(const Panel* panel, Candidates published, int column) {
  Aggregate best = empty_aggregate();
  for (int row = get_local_id(0); row < panel->height; row += GROUP) {
    const real_t magnitude = abs1(panel->rows[row][column]);
    // A NaN wins, so that it shows in the result.
    const Aggregate candidate = {isnan(magnitude) ? INFINITY : magnitude, panel->top + row};
    if (panel->top + row >= column) best = join(best, candidate);
  }
  best = all_reduce_group(best, panel->temp);
  if (get_local_id(0) == 0) published.candidates[panel->group] = best;
  for (int at = get_local_id(0); at < panel->width; at += GROUP) {
    if (best.magnitude >= 0)
      published.rows[panel->group * panel->width + at] = panel->rows[best.row - panel->top][at];
    if (holds(panel, column))
      published.rows[panel->groups * panel->width + at] = panel->rows[column - panel->top][at];
  }
}

// Moves the best candidate's row to the diagonal, and copies it into `pivot_row`. Returns where it was.
INLINE int take_pivot(const Panel* panel, Candidates published, int column, local value_t* pivot_row) {
  Aggregate best = empty_aggregate();
  for (int group = get_local_id(0); group < panel->groups; group += GROUP)
    best = join(best, published.candidates[group]);
  const int pivot = all_reduce_group(best, panel->temp).row;
  for (int at = get_local_id(0); at < panel->width; at += GROUP) {
    pivot_row[at] = published.rows[pivot / HEIGHT * panel->width + at];
    if (holds(panel, pivot))
      panel->rows[pivot - panel->top][at] = published.rows[panel->groups * panel->width + at];
    if (holds(panel, column)) panel->rows[column - panel->top][at] = pivot_row[at];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return pivot;
}

// Divides the column below the diagonal by the pivot, and updates the columns to its right.
INLINE void eliminate(const Panel* panel, int column, local const value_t* pivot_row) {
  const int first_below = max(column + 1 - panel->top, 0);
  // Below a pivot of 0 there are only zeros. The host finds such a pivot on the diagonal.
  for (int row = first_below + get_local_id(0); row < panel->height; row += GROUP) {
    if (abs1(pivot_row[column]) != 0)
      panel->rows[row][column] = quotient(panel->rows[row][column], pivot_row[column]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_POSITION(below, panel->height - first_below, right, panel->width - column - 1, WIDTH) {
    local value_t* row = panel->rows[first_below + below];
    row[column + 1 + right] -= times(row[column], pivot_row[column + 1 + right]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Swaps two rows outside the panel, which starts at column `first`. All the matrix's groups share out the
// columns, those of the right-hand sides too, so that a work-item seldom waits for memory twice.
INLINE void swap_rows(const Panel* panel, Matrix matrix, Matrix rhs, int one, int other, int first, int order,
                      int rhs_count) {
  if (one == other) return;
  for (int at = panel->group * GROUP + get_local_id(0); at < order + rhs_count; at += panel->groups * GROUP) {
    if (at >= first && at < first + panel->width) continue;
    global value_t* const upper = at < order ? address_of(matrix, one, at) : address_of(rhs, one, at - order);
    global value_t* const lower =
        at < order ? address_of(matrix, other, at) : address_of(rhs, other, at - order);
    const value_t saved = *upper;
    *upper = *lower;
    *lower = saved;
  }
}

KERNEL void factor_panel(uint first_group, MATRICES(matrix), MATRICES(rhs), uint order, uint rhs_count,
                         uint first, uint width, uint groups, uint first_step, uint last_step,
                         global Aggregate* candidates, global value_t* candidate_rows, global uint* arrivals,
                         uint arrived) {
  const uint number = (first_group + get_group_id(0)) / groups;
  const int group = (first_group + get_group_id(0)) % groups;
  const Matrix matrix = MATRIX(matrix, number);
  const Matrix rhs = MATRIX(rhs, number);
  const Candidates buffers = {candidates + number * 2 * groups,
                              candidate_rows + number * 2 * (groups + 1) * width};

  // The group keeps its rows of the panel in local memory for all the steps of this launch.
  local value_t rows[HEIGHT][WIDTH + 1];
  local value_t pivot_row[WIDTH];
  local Aggregate temp[GROUP];
  const Panel panel = {
      submatrix(matrix, first + group * HEIGHT, first),   width, group, groups, group * HEIGHT,
      min((int)(order - first) - group * HEIGHT, HEIGHT), rows,  temp};
  EACH_POSITION(row, panel.height, column, panel.width, WIDTH)
  rows[row][column] = panel.items.items[row * matrix.row_step + column];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int column = (int)first_step - 1; column < (int)last_step; ++column) {
    int pivot = column;
    if (column >= 0) {
      pivot = take_pivot(&panel, candidates_of(&panel, buffers, column), column, pivot_row);
      eliminate(&panel, column, pivot_row);
    }
    if (column + 1 < width) publish_candidate(&panel, candidates_of(&panel, buffers, column + 1), column + 1);

    // Swapping the rows outside the panel hides the wait for the other groups.
    grid_sync_arrive(arrivals);
    swap_rows(&panel, matrix, rhs, first + column, first + pivot, first, order, rhs_count);
    grid_sync_wait(arrivals, arrived += groups);
  }

  EACH_POSITION(row, panel.height, column, panel.width, WIDTH)
  panel.items.items[row * matrix.row_step + column] = rows[row][column];
}
