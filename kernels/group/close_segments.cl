// Adds the parts that spans left open to their segments, and checks any offsets on the way.
// A work-item takes one column of a span. If that is a segment's first part, it adds the following ones too,
// or, if they are many, asks its group to.

typedef State Run;
#define no_run identity
#define join merge

#include "lib/collectives.cl"

#define MOST_PARTS_ALONE 4

typedef struct {
  uint spans, columns;
  global State* results;
  global const State* states;
  global const uint* segments;
} Parts;

INLINE bool continues(const Parts* parts, uint first, uint span) {
  return span < parts->spans && parts->segments[span] == parts->segments[first];
}

// One member's share of the parts from the entry on.
INLINE State join_parts(const Parts* parts, uint entry, uint member, uint size) {
  const uint first = entry / parts->columns;
  State total = identity();
  for (uint span = first + member; continues(parts, first, span); span += size)
    total = merge(total, parts->states[span * parts->columns + entry % parts->columns]);
  return total;
}

INLINE void add_to_result(const Parts* parts, uint entry, State total) {
  global State* result =
      &parts->results[parts->segments[entry / parts->columns] * parts->columns + entry % parts->columns];
  *result = merge(*result, total);
}

// `is_bad` is set if the offsets fall, or leave the range from 0 to `rows`.
KERNEL void close_segments(uint first_group, uint workers, uint spans, uint count, uint columns, long rows,
                           global State* results, global const State* open_states,
                           global const uint* open_segments, global const long* restrict offsets,
                           global uint* is_bad) {
  const uint self = get_local_id(0);
  const uint entry = (first_group + get_group_id(0)) * GROUP + self;
  bool is_wrong = false;
  IF_GIVEN(offsets) {
    for (uint segment = entry; segment < count; segment += workers)
      is_wrong |=
          (offsets[segment] < 0) | (offsets[segment] > offsets[segment + 1]) | (offsets[segment + 1] > rows);
  }
  if (is_wrong) atomic_or(is_bad, 1);

  local Run room[GROUP];
  local uint requests[GROUP];
  local uint request_count;
  if (self == 0) request_count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const Parts parts = {spans, columns, results, open_states, open_segments};
  const uint span = entry / columns;
  if (span < spans && open_segments[span] < count && (span == 0 || !continues(&parts, span, span - 1))) {
    if (continues(&parts, span, span + MOST_PARTS_ALONE)) {
      requests[atomic_inc(&request_count)] = entry;
    } else {
      add_to_result(&parts, entry, join_parts(&parts, entry, 0, 1));
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint request = 0; request < request_count; ++request) {
    const State total = join_team(join_parts(&parts, requests[request], self, GROUP), GROUP, room);
    if (self == 0) add_to_result(&parts, requests[request], total);
  }
}
