// Finds the reflector v of column `present`, and multiplies it by the later rows of A and the earlier columns
// of W and V. WORKERS work-items take each of those lines. They read the whole column anyway, so each finds
// its norm too.
#include "linalg/householder/tridiagonal.cl"

// On a GPU these keep as many loads in flight, and on a CPU they fill vector registers.
#define SUMS (WORKERS == 1 ? 32 : 8)

typedef struct {
  value_t product;  // Of the line and the column.
  real_t squares;   // Of the column.
} Totals;

INLINE void add_term(Totals* totals, value_t of_line, value_t of_column, bool conjugates) {
  totals->product += times(conjugates ? conjugate(of_line) : of_line, of_column);
  totals->squares += squared(of_column);
}

// One worker's part, from the item `at` up to `end`.
INLINE Totals totals_of(global const value_t* line, global const value_t* column, uint at, uint end,
                        bool conjugates) {
  Totals sums[SUMS] = {{(value_t)0, 0}};
  for (; at + (SUMS - 1) * WORKERS < end; at += SUMS * WORKERS) {
    UNROLLED for (int sum = 0; sum < SUMS; ++sum) {
      add_term(&sums[sum], line[at + sum * WORKERS], column[at + sum * WORKERS], conjugates);
    }
  }
  UNROLLED for (int sum = 0; sum < SUMS - 1; ++sum) {
    if (at + sum * WORKERS < end)
      add_term(&sums[sum], line[at + sum * WORKERS], column[at + sum * WORKERS], conjugates);
  }
  // They add up as in a binary heap.
  UNROLLED for (int sum = SUMS - 1; sum > 0; --sum) {
    sums[(sum - 1) / 2].product += sums[sum].product;
    sums[(sum - 1) / 2].squares += sums[sum].squares;
  }
  return sums[0];
}

KERNEL void reflect_column(uint first_group, PANEL_PARAMETERS, uint present, uint groups,
                           global real_t* diagonals, global real_t* couplings) {
  const uint number = (first_group + get_group_id(0)) / groups;
  const Panel panel = PANEL(number);
  const uint own = ((first_group + get_group_id(0)) % groups * GROUP + get_local_id(0)) / WORKERS;
  const uint worker = get_local_id(0) % WORKERS;
  const uint head = present + 1;
  const uint rows = side - head;
  const bool is_row = own < rows;
  const bool has_line = own < rows + 2 * (present - first);
  global const value_t* line =
      is_row ? panel.rows + (head + own) * side
             : ((own - rows) % 2 == 0 ? panel.w : panel.v) + (has_line ? (own - rows) / 2 * side : 0);
  local Aggregate temp[GROUP];

  const Totals own_totals = totals_of(line, panel.column, head + 1 + worker, has_line ? side : 0, !is_row);
  const value_t product = reduce_across(own_totals.product, WORKERS, temp);
  const real_t rest = real_part(reduce_across(from_real(own_totals.squares), WORKERS, temp));
  if (worker > 0) return;

  const Reflector reflector = reflector_of(rows > 0 ? panel.column[head] : (value_t)0, rest);
  if (own == 0) {
    diagonals[number * side + present] = real_part(panel.column[present]);
    couplings[number * side + present] = reflector.beta;
    panel.taus[present] = reflector.tau;
  }
  if (is_row) {
    panel.v[(present - first) * side + head + own] =
        own == 0 ? from_real((real_t)1) : times(panel.column[head + own], reflector.scale);
    panel.image[head + own] = line[head] + times(product, reflector.scale);
  } else if (has_line && rows > 0) {
    panel.overlaps[own - rows] = conjugate(line[head]) + times(product, reflector.scale);
  }
}
