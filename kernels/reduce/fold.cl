// Reduces some outputs of an expression, and stores the others. `work_items_per_output` workers share a slot;
// see reduce/accumulate.cl. A long reduction is also split among groups, which each take `split_steps` steps.
// ORDERED says that the reducer need not commute.
#include "reduce/accumulate.cl"

// With FINISHES, the last group to end merges the splits as reduce/merge_partials.cl would, which saves a
// launch for each reducer. Every reducer then has both partials, which start at 0, and results.
#if FINISHES
#include "lib/vendor.cl"
#define FINISH_PARAMETERS global uint *arrivals, uint splits, uint mergers,
#else
#define FINISH_PARAMETERS
#endif

// Merges the workers' states as lib/merge_states.cl says. An exact sum has merged its own by then.
INLINE void merge_workers(State* state, uint worker, uint workers, uint spacing, local TempStorage* temp) {
#define MERGE_WORKERS(n) \
  state->state##n = OF(merge_across, n)(state->state##n, worker, workers, spacing, temp->states##n);
#if !IS_EXACT
  EACH_REDUCER(MERGE_WORKERS)
#endif
}

// Writes a state for each split and output or, with one split, perhaps the finished results.
KERNEL void fold(uint first_group, uint slots, uint steps, uint work_items_per_output, uint split_steps,
                 uint outputs, uint length,
                 FINISH_PARAMETERS EACH_REDUCER(DESTINATION_PARAMETERS) PARAMETERS) {
  Operands operands = {ARGUMENTS};
  local TempStorage temp;
#if HAS_STAGED
  EACH_STAGED(DECLARE_STAGED)
#endif

  // Slots and workers are assigned so that neighbouring work-items read neighbouring packs.
  const uint slots_per_group = GROUP / work_items_per_output;
  const uint local_id = get_local_id(0);
  const uint worker = COLUMNS ? local_id / slots_per_group : local_id % work_items_per_output;
  const uint group = first_group + get_group_id(0);
  const uint groups_per_split = (slots + slots_per_group - 1) / slots_per_group;
  const uint split = group / groups_per_split;
  const uint slot = group % groups_per_split * slots_per_group +
                    (COLUMNS ? local_id % slots_per_group : local_id / work_items_per_output);

  // Each worker reduces its steps of the split serially.
#if ORDERED
  // To keep the order, each worker takes a contiguous run of steps, and the last one the items left over.
  const uint first = split * split_steps + worker * (split_steps / work_items_per_output);
  const uint end = first + split_steps / work_items_per_output;
  const uint stride = 1;
  const bool takes_rest = (split + 1) * split_steps >= steps && worker == work_items_per_output - 1;
#else
  const uint first = split * split_steps + worker;
  const uint end = (split + 1) * split_steps;
  const uint stride = work_items_per_output;
  const bool takes_rest = split == 0 && worker == 0;
#endif
  const Walk walk = {slot, first,    slot < slots || HAS_STAGED ? min(end, steps) : 0, stride, 0,
                     true, slots - 1};
  States members[PATCH];
#if IS_EXACT
  accumulate(&operands, walk, members, &temp);
#else
  accumulate(&operands, walk, members);
#endif

  // A copy takes the changing index, so that the states above stay in registers.
  States accumulated[PATCH];
  EACH_MEMBER accumulated[member] = members[member];
  UNROLLED_BY(1) for (int member = 0; member < PATCH; ++member) {
    States* totals = PATCH > 1 ? &accumulated[member] : members;
    const Place place = member_of(place_of(&operands, slot, 0), member);
#if COLUMNS
    // Each lane is an output, whose states are merged across the workers.
    EACH_STATE merge_workers(&totals->lanes[lane], worker, work_items_per_output, slots_per_group, &temp);
    const int count = lanes_at(&operands, place);
#else
    // One worker takes the items after the last whole pack. Then the lanes' states are merged, and the
    // workers'.
    if (slot < slots && takes_rest) add_rest(&operands, walk, steps, length, totals);
    merge_lanes(totals, 0);
    merge_workers(&totals->lanes[0], worker, work_items_per_output, 1, &temp);
    const int count = 1;
#endif

    // The first worker of each slot stores its outputs.
#if PATCH > 1
    const uint output = COLUMNS ? flat_of(&operands, place) : row_of(&operands, place);
#else
    const uint output = COLUMNS ? place.flat : slot;
#endif
#define STORE_OUTPUT(n)                                                                                      \
  if (partials##n) {                                                                                         \
    partials##n[(FINISHES ? 0 : first##n) + split * outputs + output + lane] = totals->lanes[lane].state##n; \
  } else {                                                                                                   \
    results##n[first##n + output + lane] = OF(finish, n)(totals->lanes[lane].state##n, ddof##n);             \
  }
    if (slot < slots && worker == 0 && !is_repeat(place)) {
      EACH_STATE {
        if (lane >= count) continue;
        EACH_REDUCER(STORE_OUTPUT)
      }
    }
  }

#if FINISHES
  local uint earlier_groups;
  if (!is_last_group(arrivals, splits * groups_per_split, &earlier_groups)) return;
#define FINISH_OUTPUTS(n)                                                                                  \
  {                                                                                                        \
    const OF(State, n) total = OF(merge_splits, n)(OF(identity, n)(), partials##n, outputs, splits,        \
                                                   local_id % (GROUP / mergers), mergers, temp.states##n); \
    if (local_id < outputs) results##n[first##n + local_id] = OF(finish, n)(total, ddof##n);               \
  }
  EACH_REDUCER(FINISH_OUTPUTS)
#endif
}
