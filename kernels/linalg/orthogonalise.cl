// Computes the first rows of R in the QR factorisation of each span of `span_size` rows, by modified
// Gram-Schmidt. For R, that is as stable as Householder's method (Bjorck and Paige, 1992).
//
// `matrix` is column-major and is overwritten. `factors` gets the spans' Rs, stacked and also column-major.
// Step s projects column s out of the later ones, with WORK_ITEMS_PER_COLUMN work-items for each. With
// several groups for a span, each step needs a launch of its own.

typedef value_t Aggregate;
#define empty_aggregate() ((value_t)0)
#define join(a, b) ((a) + (b))
#include "lib/collectives.cl"

#define COLUMNS_PER_GROUP (GROUP / WORK_ITEMS_PER_COLUMN)
// A work-item that takes a column serially keeps several sums, which fill a CPU's vector registers.
#define ACCUMULATORS (WORK_ITEMS_PER_COLUMN == 1 ? 16 : 1)

// Adds to `sum` one worker's part of `term`, an expression in `row`, over the rows below `rows`.
#define SUM_ROWS(sum, worker, workers, term)                                             \
  {                                                                                      \
    value_t accumulators[ACCUMULATORS] = {(value_t)0};                                   \
    int first = worker;                                                                  \
    for (; first + ACCUMULATORS <= rows; first += ACCUMULATORS * (workers)) {            \
      UNROLLED for (int accumulator = 0; accumulator < ACCUMULATORS; ++accumulator) {    \
        const int row = first + accumulator;                                             \
        accumulators[accumulator] += term;                                               \
      }                                                                                  \
    }                                                                                    \
    for (int row = first; row < rows; row += workers) accumulators[0] += term;           \
    UNROLLED for (int accumulator = 0; accumulator < ACCUMULATORS; ++accumulator) sum += \
        accumulators[accumulator];                                                       \
  }

// What cancellation or decay leaves of a column in one span may be too small to have a reciprocal.
INLINE real_t reciprocal(real_t magnitude) {
  return magnitude < 1 && !isnormal(magnitude) ? 0 : 1 / magnitude;
}

// Returns a column's Euclidean norm. It scales the items first, since their squares might overflow or vanish.
INLINE real_t norm_of(global const value_t* column, int rows, local Aggregate* temp) {
  value_t magnitudes = empty_aggregate();
  SUM_ROWS(magnitudes, get_local_id(0), GROUP, from_real(abs1(column[row])));
  const real_t scale = real_part(all_reduce_group(magnitudes, temp));
  const real_t inverse = reciprocal(scale);
  value_t squares = empty_aggregate();
  SUM_ROWS(squares, get_local_id(0), GROUP, times(conjugate(column[row] * inverse), column[row] * inverse));
  return scale * sqrt(real_part(all_reduce_group(squares, temp)));
}

KERNEL void orthogonalise(uint first_group, global value_t* matrix, uint height, uint columns, uint span_size,
                          global value_t* factors, uint factor_rows, uint spans, uint groups_per_span,
                          uint first_step, uint end_step) {
  const uint span = (first_group + get_group_id(0)) / groups_per_span;
  const uint group = (first_group + get_group_id(0)) % groups_per_span;
  const uint own_column = get_local_id(0) / WORK_ITEMS_PER_COLUMN;
  const uint worker = get_local_id(0) % WORK_ITEMS_PER_COLUMN;
  matrix += span * span_size;
  factors += span * factor_rows;
  local Aggregate temp[GROUP];

  for (uint step = first_step; step < end_step; ++step) {
    // Row `step` of R starts with zeros, and has the norm of column `step` on the diagonal.
    global const value_t* basis = matrix + step * height;
    const real_t norm = norm_of(basis, min(span_size, height - span * span_size), temp);
    const real_t inverse = reciprocal(norm);
    for (uint column = group * GROUP + get_local_id(0); column <= step; column += groups_per_span * GROUP)
      factors[column * spans * factor_rows + step] =
          from_real(column == step && (inverse != 0 || isinf(norm)) ? norm : 0);

    // The rest of the row holds the later columns' projections on this one, which are subtracted from them.
    for (uint first = step + 1 + group * COLUMNS_PER_GROUP; first < columns;
         first += groups_per_span * COLUMNS_PER_GROUP) {
      const uint column = min(first + own_column, columns - 1);
      const int rows = first + own_column < columns ? min(span_size, height - span * span_size) : 0;
      global value_t* items = matrix + column * height;
      value_t projection = empty_aggregate();
      SUM_ROWS(projection, worker, WORK_ITEMS_PER_COLUMN, times(conjugate(basis[row] * inverse), items[row]));
      projection = broadcast_across(reduce_across(projection, WORK_ITEMS_PER_COLUMN, temp),
                                    WORK_ITEMS_PER_COLUMN, temp);
      for (int row = worker; row < rows; row += WORK_ITEMS_PER_COLUMN)
        items[row] -= times(basis[row] * inverse, projection);
      if (worker == 0 && rows > 0) factors[column * spans * factor_rows + step] = projection;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
