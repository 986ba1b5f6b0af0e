// The fix-up pass of a segmented reduction: it adds the parts that spans left open to their segments'
// results, and checks any offsets on the way. A work-item takes one entry, which is one column of a span. If
// that is a segment's first open part, it adds the following ones too or, if they are many, leaves them to
// its whole group.

typedef State Aggregate;
#define empty_aggregate identity
#define join merge

#include "lib/collectives.cl"

#define MAX_SERIAL_PARTS 4

typedef struct {
  uint spans, columns;
  global State* results;
  global const State* states;
  global const uint* segments;
} OpenParts;

// Tells whether `span` left the same segment open as the span `first`.
INLINE bool continues(const OpenParts* parts, uint first, uint span) {
  return span < parts->spans && parts->segments[span] == parts->segments[first];
}

// Reduces every `workers`-th open part of a segment, starting `worker` spans after the entry.
INLINE State reduce_parts(const OpenParts* parts, uint entry, uint worker, uint workers) {
  const uint first = entry / parts->columns;
  State total = identity();
  for (uint span = first + worker; continues(parts, first, span); span += workers)
    total = merge(total, parts->states[span * parts->columns + entry % parts->columns]);
  return total;
}

INLINE void add_to_result(const OpenParts* parts, uint entry, State total) {
  global State* result =
      &parts->results[parts->segments[entry / parts->columns] * parts->columns + entry % parts->columns];
  *result = merge(*result, total);
}

// `is_bad` is set if the offsets fall, or leave the range from 0 to `rows`.
KERNEL void close_segments(uint first_group, uint work_items, uint spans, uint count, uint columns, long rows,
                           global State* results, global const State* open_states,
                           global const uint* open_segments, global const long* restrict offsets,
                           global uint* is_bad) {
  const uint local_id = get_local_id(0);
  const uint entry = (first_group + get_group_id(0)) * GROUP + local_id;
  bool is_wrong = false;
  IF_GIVEN(offsets) {
    for (uint segment = entry; segment < count; segment += work_items)
      is_wrong |=
          (offsets[segment] < 0) | (offsets[segment] > offsets[segment + 1]) | (offsets[segment + 1] > rows);
  }
  if (is_wrong) atomic_or(is_bad, 1);

  // Segments with few open parts are closed serially, and the others are listed.
  local Aggregate temp[GROUP];
  local uint long_entries[GROUP];
  local uint long_count;
  if (local_id == 0) long_count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const OpenParts parts = {spans, columns, results, open_states, open_segments};
  const uint span = entry / columns;
  if (span < spans && open_segments[span] < count && (span == 0 || !continues(&parts, span, span - 1))) {
    if (continues(&parts, span, span + MAX_SERIAL_PARTS)) {
      long_entries[atomic_inc(&long_count)] = entry;
    } else {
      add_to_result(&parts, entry, reduce_parts(&parts, entry, 0, 1));
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // The whole group closes each listed segment in turn.
  for (uint next = 0; next < long_count; ++next) {
    const State total = reduce_across(reduce_parts(&parts, long_entries[next], local_id, GROUP), GROUP, temp);
    if (local_id == 0) add_to_result(&parts, long_entries[next], total);
  }
}
