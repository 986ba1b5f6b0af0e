// Cuts a tile's segments into spans of equal work, however long the segments are, as Merge Path does.
//
// Item i of segment s has the step i + s, and the segment closes on the step after its last item. A span
// takes `span_size` steps. It stores its part of each segment that closes within it as that segment's result,
// and leaves its part of the next one open. close_segments.cl adds the open parts, and needs `is_bad`
// cleared. Bad offsets cause no access out of bounds.

#define SEGMENT_PARAMETERS                                                                               \
  global const long *restrict offsets, long base, uint length, uint count, uint span_size, uint columns, \
      global State *results, uint accumulates, global State *open_states, global uint *open_segments,    \
      global uint *is_bad
#define SEGMENT_ARGUMENTS \
  offsets, base, length, count, span_size, columns, results, accumulates, open_states, open_segments

typedef struct {
  global const long* offsets;
  long base;  // This is the offset of the tile's first item.
  uint length, count, span_size, columns;
  global State* results;
  uint accumulates;  // It is set if earlier tiles have left results.
  global State* open_states;
  global uint* open_segments;
} Segments;

typedef struct {
  uint number;
  uint first;  // This is the span's first segment.
  uint open;   // This is the segment after the last that the span closes, or `count` if there is none.
} Span;

typedef struct {
  uint segment, begin, end;
} SegmentPart;

// Returns the index in the tile at which a segment starts, clamped to the tile.
INLINE uint start_of(const Segments* segments, uint segment) {
  return clamp(segments->offsets[segment], segments->base, segments->base + segments->length) -
         segments->base;
}

// Searches for both ends of the span at once, which halves the wait for memory.
INLINE Span find_span(const Segments* segments, uint number) {
  uint closed[2] = {0, 0};
  for (uint stride = 1u << (31 - clz(segments->count)); stride > 0; stride /= 2) {
    UNROLLED for (uint side = 0; side < 2; ++side) {
      const uint more = min(closed[side] + stride, segments->count);
      if (start_of(segments, more) + more <= (number + side) * segments->span_size) closed[side] = more;
    }
  }
  const Span span = {number, closed[0], closed[1]};
  return span;
}

// Returns the range of a segment's items that lie in the span.
INLINE SegmentPart part_of(const Segments* segments, Span span, uint segment) {
  const long first = (long)span.number * segments->span_size - segment;
  const uint begin = max((long)start_of(segments, segment), first);
  const SegmentPart part = {
      segment, begin,
      max((long)begin, min((long)start_of(segments, segment + 1), first + segments->span_size))};
  return part;
}

// Stores the state of a segment's part: as the span's open part, or else in the segment's result.
INLINE void store_part(const Segments* segments, Span span, uint segment, uint column, State state) {
  if (segment == span.open) {
    segments->open_states[span.number * segments->columns + column] = state;
    return;
  }
  global State* result = &segments->results[segment * segments->columns + column];
  if (segments->accumulates) state = merge(*result, state);
  *result = state;
}
