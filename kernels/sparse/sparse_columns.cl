// Multiplies a sparse matrix by a dense one. A work-item takes WAYS neighbouring columns through one span.

#include "sparse/sparse.cl"

#define EACH_WAY UNROLLED for (uint way = 0; way < WAYS; ++way) if (way < ways)

INLINE void multiply_span(const Product* product, Span span, uint column, uint ways) {
  uint entry = span.begin;
  for (uint row = span.first_row; row < span.end_row; ++row) {
    value_t sums[WAYS];
    EACH_WAY sums[way] = (value_t)0;
    for (const uint end = start_of(product, span, row + 1); entry < end; ++entry) {
      const uint x_row = x_row_of(product, entry);
      if (x_row == product->x_rows) continue;
      global const value_t* factors = product->x + x_row * product->x_step + column;
      EACH_WAY sums[way] += times(product->data[entry], factors[way]);
    }
    EACH_WAY store_part(product, span, row, column + way, sums[way]);
  }
}

KERNEL void sparse_columns(uint first_group, SPARSE_PARAMETERS) {
  const Product product = SPARSE_PRODUCT;
  const uint global_id = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  const uint work_items_per_span = (columns + WAYS - 1) / WAYS;
  if (global_id >= spans * work_items_per_span) return;
  const Span span = find_span(&product, global_id / work_items_per_span);
  const uint column = global_id % work_items_per_span * WAYS;
  // With a constant count, the columns become vectors.
  if (column + WAYS <= columns) {
    multiply_span(&product, span, column, WAYS);
  } else {
    multiply_span(&product, span, column, columns - column);
  }
}
