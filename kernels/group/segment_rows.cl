// Reduces segments of rows. A work-item takes one column of a span, and neighbours neighbouring columns.

#include "group/segments.cl"
#include "lib/packs.cl"

// A batch starts from the identity and then joins the total, which keeps rounding errors small.
#define BATCH_ROWS 64

KERNEL void segment_rows(uint first_group, SEGMENT_PARAMETERS, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const Segments all = {SEGMENT_ARGUMENTS};
  const uint worker = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  const uint column = worker % columns;
  if (worker / columns >= (length + count + share - 1) / share) return;
  const Span span = span_numbered(&all, worker / columns);
  if (column == 0) open_segments[span.number] = span.open;
  if (worker == 0) *is_bad = 0;

  for (uint segment = span.first; segment < min(span.open + 1, count); ++segment) {
    const Piece piece = piece_of(&all, span, segment);
    State total = identity();
    for (uint first = piece.begin; first < piece.end; first += BATCH_ROWS) {
      State batch = identity();
      UNROLLED_BY(4)
      for (uint row = first; row < min(first + BATCH_ROWS, piece.end); ++row)
        batch = add(batch, load_item(&operands, locate(&operands, row, column), 0).value, 0);
      total = merge(total, batch);
    }
    deliver(&all, span, segment, column, total);
  }
}
