// Adds the parts that spans left open to their segments. The group of a segment's first part does it for one
// column.

typedef State Run;
#define no_run identity
#define join merge

#include "lib/collectives.cl"

KERNEL void close_segments(uint first_group, uint spans, uint count, uint columns, global State* results,
                           global const State* open_states, global const uint* open_segments) {
  local Run room[GROUP];
  const uint first = (first_group + get_group_id(0)) / columns;
  const uint column = (first_group + get_group_id(0)) % columns;
  const uint segment = open_segments[first];
  const bool is_first_part = segment < count && (first == 0 || open_segments[first - 1] != segment);

  State total = identity();
  for (uint span = first + get_local_id(0); is_first_part && span < spans && open_segments[span] == segment;
       span += GROUP)
    total = merge(total, open_states[span * columns + column]);
  total = join_team(total, GROUP, room);
  global State* result = &results[segment * columns + column];
  if (is_first_part && get_local_id(0) == 0) *result = merge(*result, total);
}
