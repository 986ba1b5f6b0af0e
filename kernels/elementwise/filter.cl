// Evaluates an expression whose serial reduction slides along the rows, and stores it. A group takes a
// segment of a row, and stages that in local memory with its halo. Each work-item reduces for OUTPUTS
// neighbouring items, which share their loads. That number is odd, so that the work-items read different
// banks.
#include "lib/packs.cl"

#define SEGMENT (GROUP * OUTPUTS)

// `place` is that of the work-item's first output.
INLINE void stage_run(const Operands* operands, Place place, int steps) {
  const int local_id = get_local_id(0);
  const Place start = packs_on(place, -local_id * OUTPUTS);
#define STAGE(n, type) operands->staged##n[at] = fetch_##n(operands, packs_on(start, at));
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (int turn = 0; turn < OUTPUTS; ++turn) {
    const int at = turn * GROUP + local_id;
    EACH_STAGED(STAGE)
  }
  UNROLLED_BY(1)
  for (int at = SEGMENT + local_id; at < SEGMENT + steps - 1; at += GROUP) {
    EACH_STAGED(STAGE)
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

#define MOST_PLACES OUTPUTS
#include "reduce/serial.cl"

KERNEL void filter(uint first_group, uint segments, PARAMETERS) {
  Operands operands = {ARGUMENTS};
#define STAGED_ITEMS (SEGMENT + LONGEST_RUN)
  EACH_STAGED(DECLARE_STAGED)
  local serial_t reduced[SEGMENT];
  const int local_id = get_local_id(0);
  const uint group = first_group + get_group_id(0);
  // The last segment of a row moves back to fit.
  const Place start =
      locate(&operands, group / segments, min(group % segments * SEGMENT, operands.width - SEGMENT));

  Place places[OUTPUTS];
  serial_t results[OUTPUTS][LANES];
  UNROLLED for (int output = 0; output < OUTPUTS; ++output) places[output] =
      packs_on(start, local_id * OUTPUTS + output);
  reduce_serially(&operands, places, OUTPUTS, results);

  // The results change hands, so that neighbouring work-items store neighbouring items.
  UNROLLED for (int output = 0; output < OUTPUTS; ++output) reduced[local_id * OUTPUTS + output] =
      results[output][0];
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED for (int turn = 0; turn < OUTPUTS; ++turn) {
    const serial_t result = reduced[turn * GROUP + local_id];
    Place place = packs_on(start, turn * GROUP + local_id);
    place.results = &result;
    const Item item = load_item(&operands, place, 0);
    if (place.column >= group % segments * SEGMENT) store_item(&operands, place, 0, item);
  }
}
