// Reduces segments of rows with the reducer that precedes this file. A work-item takes one column of a span
// (see group/segments.cl), and neighbouring work-items take neighbouring columns.

#include "group/segments.cl"
#include "lib/packs.cl"

// A batch starts from the identity and is then merged into the total, which keeps rounding errors small.
#define BATCH_ROWS 64

KERNEL void segment_rows(uint first_group, SEGMENT_PARAMETERS, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const Segments segments = {SEGMENT_ARGUMENTS};
  const uint global_id = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  const uint column = global_id % columns;
  if (global_id / columns >= (length + count + span_size - 1) / span_size) return;
  const Span span = find_span(&segments, global_id / columns);
  if (column == 0) open_segments[span.number] = span.open;
  if (global_id == 0) *is_bad = 0;

  for (uint segment = span.first; segment < min(span.open + 1, count); ++segment) {
    const SegmentPart part = part_of(&segments, span, segment);
    State total = identity();
    for (uint first = part.begin; first < part.end; first += BATCH_ROWS) {
      State batch = identity();
      UNROLLED_BY(4)
      for (uint row = first; row < min(first + BATCH_ROWS, part.end); ++row)
        batch = add(batch, load_item(&operands, locate(&operands, row, column), 0).value, 0);
      total = merge(total, batch);
    }
    store_part(&segments, span, segment, column, total);
  }
}
