// Cuts a tile's segments into spans of equal work, however long the segments are.
//
// Item i of segment s has the step i + s, and the segment closes on the step after its last item. A span
// takes `share` steps. It finishes the segments that close within it, as far as it sees them, and leaves its
// part of the next one open; close_segments.cl adds those parts, and needs `is_bad` cleared. Bad offsets
// cause no wild access.

#define SEGMENT_PARAMETERS                                                                            \
  global const long *restrict offsets, long base, uint length, uint count, uint share, uint columns,  \
      global State *results, uint accumulates, global State *open_states, global uint *open_segments, \
      global uint *is_bad
#define SEGMENT_ARGUMENTS \
  offsets, base, length, count, share, columns, results, accumulates, open_states, open_segments

typedef struct {
  global const long* offsets;
  long base;  // The offset of the tile's first item.
  uint length, count, share, columns;
  global State* results;
  uint accumulates;  // Earlier tiles have left results.
  global State* open_states;
  global uint* open_segments;
} Segments;

typedef struct {
  uint number;
  uint first;  // Its first segment.
  uint open;   // The segment after the last that it closes; `count` if there is none.
} Span;

typedef struct {
  uint segment, begin, end;
} Piece;

INLINE uint start_of(const Segments* all, uint segment) {
  return clamp(all->offsets[segment], all->base, all->base + all->length) - all->base;
}

// Searches for both ends at once, which halves the wait for memory.
INLINE Span span_numbered(const Segments* all, uint number) {
  uint closed[2] = {0, 0};
  for (uint reach = 1u << (31 - clz(all->count)); reach > 0; reach /= 2) {
    UNROLLED for (uint side = 0; side < 2; ++side) {
      const uint more = min(closed[side] + reach, all->count);
      if (start_of(all, more) + more <= (number + side) * all->share) closed[side] = more;
    }
  }
  const Span span = {number, closed[0], closed[1]};
  return span;
}

INLINE Piece piece_of(const Segments* all, Span span, uint segment) {
  const long first = (long)span.number * all->share - segment;
  const uint begin = max((long)start_of(all, segment), first);
  const Piece piece = {segment, begin,
                       max((long)begin, min((long)start_of(all, segment + 1), first + all->share))};
  return piece;
}

INLINE void deliver(const Segments* all, Span span, uint segment, uint column, State state) {
  if (segment == span.open) {
    all->open_states[span.number * all->columns + column] = state;
    return;
  }
  global State* result = &all->results[segment * all->columns + column];
  if (all->accumulates) state = merge(*result, state);
  *result = state;
}
