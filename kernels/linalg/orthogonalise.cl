// The first rows of R in the QR factorisation of each span of `share` rows, by modified Gram-Schmidt. For R,
// that is as stable as Householder's method (Bjorck and Paige, 1992).
//
// The table lies by columns and is used up; so do the spans' Rs, stacked. Step s takes column s out of the
// later ones, a team for each. With several groups for a span, each step needs a launch of its own.

typedef value_t Run;
#define no_run() ((value_t)0)
#define join(a, b) ((a) + (b))
#include "lib/collectives.cl"

#define TEAMS (GROUP / WORK_ITEMS_PER_COLUMN)
// A work-item that is alone keeps several sums, for a CPU's vectors.
#define WAYS (WORK_ITEMS_PER_COLUMN == 1 ? 16 : 1)

// Leaves in `sum` this member's part of the terms for `row` up to `rows`.
#define SUM_ROWS(sum, member, size, term)                           \
  {                                                                 \
    value_t ways[WAYS] = {(value_t)0};                              \
    int first = member;                                             \
    for (; first + WAYS <= rows; first += WAYS * (size)) {          \
      UNROLLED for (int way = 0; way < WAYS; ++way) {               \
        const int row = first + way;                                \
        ways[way] += term;                                          \
      }                                                             \
    }                                                               \
    for (int row = first; row < rows; row += size) ways[0] += term; \
    UNROLLED for (int way = 0; way < WAYS; ++way) sum += ways[way]; \
  }

// What cancellation or decay leaves of a column in one span may be too small to have a reciprocal.
INLINE real_t reciprocal(real_t size) { return size < 1 && !isnormal(size) ? 0 : 1 / size; }

// Scaled, since the squares might overflow or vanish.
INLINE real_t length_of(global const value_t* column, int rows, local Run* room) {
  value_t sizes = no_run();
  SUM_ROWS(sizes, get_local_id(0), GROUP, from_real(size_of(column[row])));
  const real_t scale = real_part(join_group(sizes, room));
  const real_t inverse = reciprocal(scale);
  value_t squares = no_run();
  SUM_ROWS(squares, get_local_id(0), GROUP, times(conjugate(column[row] * inverse), column[row] * inverse));
  return scale * sqrt(real_part(join_group(squares, room)));
}

KERNEL void orthogonalise(uint first_group, global value_t* table, uint height, uint columns, uint share,
                          global value_t* factors, uint factor_rows, uint spans, uint parts, uint first_step,
                          uint end_step) {
  const uint span = (first_group + get_group_id(0)) / parts;
  const uint part = (first_group + get_group_id(0)) % parts;
  const uint team = get_local_id(0) / WORK_ITEMS_PER_COLUMN;
  const uint member = get_local_id(0) % WORK_ITEMS_PER_COLUMN;
  table += span * share;
  factors += span * factor_rows;
  local Run room[GROUP];

  for (uint step = first_step; step < end_step; ++step) {
    global const value_t* basis = table + step * height;
    const real_t length = length_of(basis, min(share, height - span * share), room);
    const real_t inverse = reciprocal(length);
    for (uint column = part * GROUP + get_local_id(0); column <= step; column += parts * GROUP)
      factors[column * spans * factor_rows + step] =
          from_real(column == step && (inverse != 0 || isinf(length)) ? length : 0);

    for (uint first = step + 1 + part * TEAMS; first < columns; first += parts * TEAMS) {
      const uint column = min(first + team, columns - 1);
      const int rows = first + team < columns ? min(share, height - span * share) : 0;
      global value_t* items = table + column * height;
      value_t overlap = no_run();
      SUM_ROWS(overlap, member, WORK_ITEMS_PER_COLUMN, times(conjugate(basis[row] * inverse), items[row]));
      overlap = share_in_team(join_team(overlap, WORK_ITEMS_PER_COLUMN, room), WORK_ITEMS_PER_COLUMN, room);
      for (int row = member; row < rows; row += WORK_ITEMS_PER_COLUMN)
        items[row] -= times(basis[row] * inverse, overlap);
      if (member == 0 && rows > 0) factors[column * spans * factor_rows + step] = overlap;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
