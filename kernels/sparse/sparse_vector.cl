// A sparse matrix times a vector, a span of SHARE steps for each group. The group loads the span's terms side
// by side; then a short row is summed by one work-item, and a long one by a team.

typedef value_t Run;
#define no_run() ((value_t)0)
#define join(a, b) ((a) + (b))
#include "lib/collectives.cl"
#include "sparse/sparse.cl"

#define TEAM (GROUP < 32 ? GROUP : 32)
#define LONGEST_ALONE 32
#define LOADS ((SHARE + GROUP - 1) / GROUP)

// Loads stay within the span and the window, so that none has to wait for a branch.
INLINE void stage_terms(const Product* product, Span span, local value_t* terms) {
  uint x_rows[LOADS];
  value_t entries[LOADS];
  UNROLLED for (int load = 0; load < LOADS; ++load) {
    const uint entry = min(span.begin + load * GROUP + (uint)get_local_id(0), span.end - 1);
    x_rows[load] = x_row_of(product, entry);
    entries[load] = product->data[entry];
  }
  UNROLLED for (int load = 0; load < LOADS; ++load) {
    const value_t term =
        times(entries[load], product->x[min(x_rows[load], product->x_rows - 1) * product->x_step]);
    const uint at = load * GROUP + get_local_id(0);
    if (at < SHARE) terms[at] = x_rows[load] < product->x_rows ? term : no_run();
  }
}

INLINE value_t sum_of(local const value_t* terms, uint begin, uint end, uint step) {
  value_t sum = no_run();
  for (uint at = begin; at < end; at += step) sum += terms[at];
  return sum;
}

KERNEL void sparse_vector(uint first_group, SPARSE_PARAMETERS) {
  const Product product = SPARSE_PRODUCT;
  const Span span = span_numbered(&product, first_group + get_group_id(0));
  const uint self = get_local_id(0);
  local value_t terms[SHARE];
  local uint long_rows[SHARE / LONGEST_ALONE + 1];  // Their order changes no result.
  local uint long_count;
  local Run room[GROUP];

  if (self == 0) long_count = 0;
  if (span.begin < span.end) stage_terms(&product, span, terms);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint row = span.first_row + self; row < span.end_row; row += GROUP) {
    const uint begin = start_of(&product, span, row) - span.begin;
    const uint end = start_of(&product, span, row + 1) - span.begin;
    if (end - begin <= LONGEST_ALONE) {
      deliver(&product, span, row, 0, sum_of(terms, begin, end, 1));
    } else {
      long_rows[atomic_inc(&long_count)] = row;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint first = 0; first < long_count; first += GROUP / TEAM) {
    const bool has_row = first + self / TEAM < long_count;
    const uint row = long_rows[has_row ? first + self / TEAM : 0];
    const uint begin = start_of(&product, span, row) - span.begin;
    const uint end = has_row ? start_of(&product, span, row + 1) - span.begin : 0;
    const value_t sum = join_team(sum_of(terms, begin + self % TEAM, end, TEAM), TEAM, room);
    if (has_row && self % TEAM == 0) deliver(&product, span, row, 0, sum);
  }
}
