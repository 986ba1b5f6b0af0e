// Multiplies a sparse matrix by a vector. A group takes one span of SHARE steps, and loads its terms side by
// side. Then one work-item sums each short row, and a warp of up to 32 each long one.

typedef value_t Aggregate;
#define empty_aggregate() ((value_t)0)
#define join(a, b) ((a) + (b))
#include "lib/collectives.cl"
#include "sparse/sparse.cl"

#define WARP_SIZE (GROUP < 32 ? GROUP : 32)
#define MAX_SERIAL_ITEMS 32
#define LOADS ((SHARE + GROUP - 1) / GROUP)

// Leaves the product of each of the span's entries with x in `terms`. Loads are clamped to the span and the
// window, so that none has to wait for a branch.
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
    const uint index = load * GROUP + get_local_id(0);
    if (index < SHARE) terms[index] = x_rows[load] < product->x_rows ? term : empty_aggregate();
  }
}

INLINE value_t sum_of(local const value_t* terms, uint begin, uint end, uint step) {
  value_t sum = empty_aggregate();
  for (uint index = begin; index < end; index += step) sum += terms[index];
  return sum;
}

KERNEL void sparse_vector(uint first_group, SPARSE_PARAMETERS) {
  const Product product = SPARSE_PRODUCT;
  const Span span = find_span(&product, first_group + get_group_id(0));
  const uint local_id = get_local_id(0);
  local value_t terms[SHARE];
  local uint long_rows[SHARE / MAX_SERIAL_ITEMS + 1];  // The order of this list changes no result.
  local uint long_count;
  local Aggregate temp[GROUP];

  if (local_id == 0) long_count = 0;
  if (span.begin < span.end) stage_terms(&product, span, terms);
  barrier(CLK_LOCAL_MEM_FENCE);

  // A work-item sums a short row serially, and lists a long one.
  for (uint row = span.first_row + local_id; row < span.end_row; row += GROUP) {
    const uint begin = start_of(&product, span, row) - span.begin;
    const uint end = start_of(&product, span, row + 1) - span.begin;
    if (end - begin <= MAX_SERIAL_ITEMS) {
      store_part(&product, span, row, 0, sum_of(terms, begin, end, 1));
    } else {
      long_rows[atomic_inc(&long_count)] = row;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // The warps take the listed rows in turn. One without a row still has to join the reduction.
  for (uint first = 0; first < long_count; first += GROUP / WARP_SIZE) {
    const bool has_row = first + local_id / WARP_SIZE < long_count;
    const uint row = long_rows[has_row ? first + local_id / WARP_SIZE : 0];
    const uint begin = start_of(&product, span, row) - span.begin;
    const uint end = has_row ? start_of(&product, span, row + 1) - span.begin : 0;
    const value_t sum =
        reduce_across(sum_of(terms, begin + local_id % WARP_SIZE, end, WARP_SIZE), WARP_SIZE, temp);
    if (has_row && local_id % WARP_SIZE == 0) store_part(&product, span, row, 0, sum);
  }
}
