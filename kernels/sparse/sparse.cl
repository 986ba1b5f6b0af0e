// What the sparse products share. They multiply a band of a CSR matrix, cut into spans as
// host/ops/sparse/bands.hpp says, by a window of the rows of a dense matrix x. A span stores its part of each
// row that closes within it, and leaves its part of the next one open for group/close_segments.cl.
// INDEX_BYTES is the size of the CSR indexes.

#if INDEX_BYTES == 4
typedef int index_t;
#else
typedef long index_t;
#endif

// clang-format off
#define SPARSE_PARAMETERS                                                                              \
  global const value_t* restrict data, uint data_offset,                                               \
  global const index_t* restrict indices, uint indices_offset,                                         \
  global const index_t* restrict indptr, uint indptr_offset, long first_entry, uint entries, uint rows, \
  uint span_size, global const uint* restrict open_rows, global value_t* sums, global value_t* open_sums,  \
  global const value_t* restrict x, uint x_offset, uint x_step, uint x_rows, uint columns, uint spans, \
  long first_x_row, uint accumulates
#define SPARSE_PRODUCT                                                                                 \
  {data + data_offset, indices + indices_offset, indptr + indptr_offset, first_entry, entries, rows,   \
   span_size, open_rows, sums, open_sums, x + x_offset, x_step, x_rows, columns, first_x_row, accumulates}
// clang-format on

typedef struct {
  global const value_t* data;
  global const index_t *indices, *indptr;
  index_t first_entry;
  uint entries, rows, span_size;
  global const uint* open_rows;
  global value_t *sums, *open_sums;
  global const value_t* x;
  uint x_step, x_rows, columns;
  index_t first_x_row;
  uint accumulates;  // It is set if earlier windows have left sums.
} Product;

typedef struct {
  uint number;
  uint first_row, open_row, end_row;
  uint begin, end;  // These bound the span's entries.
} Span;

INLINE Span find_span(const Product* product, uint number) {
  const uint first = number > 0 ? product->open_rows[number - 1] : 0;
  const uint open = product->open_rows[number];
  const Span span = {number,
                     first,
                     open,
                     min(open + 1, product->rows),
                     number * product->span_size - first,
                     open == product->rows ? product->entries : (number + 1) * product->span_size - open};
  return span;
}

// Returns the first of the span's entries that is in this row or a later one.
INLINE uint start_of(const Product* product, Span span, uint row) {
  return clamp(product->indptr[row] - product->first_entry, (index_t)span.begin, (index_t)span.end);
}

// Returns the row of x's window that the entry multiplies, or x_rows if that row is outside the window.
INLINE uint x_row_of(const Product* product, uint entry) {
  const index_t row = product->indices[entry] - product->first_x_row;
  return row >= 0 && row < (index_t)product->x_rows ? row : product->x_rows;
}

// Stores the sum of a row's part: as the span's open part, or else in the row's result.
INLINE void store_part(const Product* product, Span span, uint row, uint column, value_t sum) {
  if (row == span.open_row) {
    product->open_sums[span.number * product->columns + column] = sum;
    return;
  }
  global value_t* result = &product->sums[row * product->columns + column];
  if (product->accumulates) sum += *result;
  *result = sum;
}
