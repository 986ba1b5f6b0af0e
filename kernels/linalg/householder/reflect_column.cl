// Finds the reflector v of column `present`, and multiplies it by the later rows of A and the earlier columns
// of W and V. WORKERS work-items take each of those lines. They read the whole column anyway, so each finds
// its norm too.
#include "linalg/householder/tridiagonal.cl"

// On a GPU these keep as many loads in flight, and on a CPU they fill vector registers.
#define SUMS (WORKERS == 1 ? 32 : 8)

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

  // Columns of W and V are conjugated. So is the product then, with the column conjugated in their place.
  value_t products[SUMS] = {(value_t)0};
  real_t squares[SUMS] = {0};
#define ADD_TERM(sum, at)                                              \
  {                                                                    \
    const value_t item = panel.column[at];                             \
    products[sum] += times(line[at], is_row ? item : conjugate(item)); \
    squares[sum] += squared(item);                                     \
  }
  const uint end = has_line ? side : 0;
  uint at = head + 1 + worker;
  for (; at + (SUMS - 1) * WORKERS < end; at += SUMS * WORKERS) {
    UNROLLED for (int sum = 0; sum < SUMS; ++sum) ADD_TERM(sum, at + sum * WORKERS)
  }
  UNROLLED for (int sum = 0; sum < SUMS - 1; ++sum) if (at + sum * WORKERS < end)
      ADD_TERM(sum, at + sum * WORKERS) UNROLLED for (int apart = SUMS / 2; apart > 0; apart /= 2) {
    UNROLLED for (int sum = 0; sum < SUMS / 2; ++sum) if (sum < apart) {
      products[sum] += products[sum + apart];
      squares[sum] += squares[sum + apart];
    }
  }
  const value_t product = reduce_across(products[0], WORKERS, temp);
  const real_t rest = real_part(reduce_across(from_real(squares[0]), WORKERS, temp));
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
    panel.overlaps[own - rows] = conjugate(line[head]) + times(conjugate(product), reflector.scale);
  }
}
