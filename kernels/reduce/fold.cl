// Reduces an expression with the reducer that precedes this file.
//
// `work_items_per_output` workers share a slot, and each step loads one pack for it. With COLUMNS the outputs
// lie along the inner axes, and a slot is a pack of them; otherwise the inner axes are reduced, and a slot is
// one row. A long reduction is also split among groups, which each take `split_steps` steps.
//
// A work-item loads UNROLL packs at once, and keeps STATES states: one, or one for each lane. SHUFFLED says
// that positions may come out of order, and ORDERED that the reducer need not commute.
#include "lib/merge_states.cl"
#include "lib/packs.cl"

// A batch starts from the identity and is then merged into the total, which keeps rounding errors small.
#define BATCH_ITEMS 16
#define BATCH_STEPS (BATCH_ITEMS * STATES / LANES > UNROLL ? BATCH_ITEMS * STATES / LANES : UNROLL)
#define EACH_STATE EACH_LANE if (lane < STATES)

INLINE void load_step(const Operands* operands, uint slot, uint step, Item* items) {
#if COLUMNS
  load_pack(operands, locate(operands, step, slot), items);
#else
  load_whole_pack(operands, locate(operands, slot, step), items);
#endif
}

// add() needs rising positions, which a work-item sees only if a single axis is reduced. merge() takes any
// order.
INLINE void add_pack(State* batch, const Item* items) {
  EACH_LANE {
    State* state = &batch[lane % STATES];
#if SHUFFLED
    *state = merge(*state, add(identity(), items[lane].value, items[lane].position));
#else
    *state = add(*state, items[lane].value, items[lane].position);
#endif
  }
}

// Folds the steps first, first + stride, ... below `end` into STATES totals: one, or one for each lane.
INLINE void accumulate(const Operands* operands, uint slot, uint first, uint end, uint stride,
                       State* totals) {
  State batch[STATES];
  while (first + (BATCH_STEPS - 1) * stride < end) {
    EACH_STATE batch[lane] = identity();
    for (int done = 0; done < BATCH_STEPS; done += UNROLL, first += UNROLL * stride) {
      // All loads come before the first use, so that they are in flight together.
      Item items[UNROLL][LANES];
      UNROLLED for (int step = 0; step < UNROLL; ++step)
          load_step(operands, slot, first + step * stride, items[step]);
      UNROLLED for (int step = 0; step < UNROLL; ++step) add_pack(batch, items[step]);
    }
    EACH_STATE totals[lane] = merge(totals[lane], batch[lane]);
  }

  EACH_STATE batch[lane] = identity();
  UNROLLED_BY(1) for (; first < end; first += stride) {
    Item items[LANES];
    load_step(operands, slot, first, items);
    add_pack(batch, items);
  }
  EACH_STATE totals[lane] = merge(totals[lane], batch[lane]);
}

// Writes a state for each split and output to `partials` or, if that is null, the finished results to
// `results`. Either is written from the index `first` on.
KERNEL void fold(uint first_group, uint slots, uint steps, uint work_items_per_output, uint split_steps,
                 uint outputs, uint length, global State* partials, global result_t* results, uint first,
                 real_t ddof, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  local State temp[GROUP];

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
  State totals[STATES];
  EACH_STATE totals[lane] = identity();
#if ORDERED
  // To keep the order, each worker takes a contiguous run of steps, and the last one the items left over.
  const uint begin = split * split_steps + worker * (split_steps / work_items_per_output);
  const bool takes_rest = (split + 1) * split_steps >= steps && worker == work_items_per_output - 1;
  if (slot < slots)
    accumulate(&operands, slot, begin, min(begin + split_steps / work_items_per_output, steps), 1, totals);
#else
  const bool takes_rest = split == 0 && worker == 0;
  if (slot < slots) {
    accumulate(&operands, slot, split * split_steps + worker, min((split + 1) * split_steps, steps),
               work_items_per_output, totals);
  }
#endif

#if COLUMNS
  // Each lane is an output, whose states are merged across the workers.
  EACH_LANE totals[lane] = merge_across(totals[lane], worker, work_items_per_output, slots_per_group, temp);
  const Place place = locate(&operands, 0, slot);
  const uint output = place.flat;
  const int count = lanes_at(&operands, place);
#else
  // One worker adds the items after the last whole pack. Then the lanes' states are merged, and the workers'.
  if (!WHOLE_PACKS && slot < slots && takes_rest) {
    for (int lane = 0; steps * LANES + lane < length; ++lane) {
      const Item item = load_item(&operands, locate(&operands, slot, steps), lane);
      totals[0] = merge(totals[0], add(identity(), item.value, item.position));
    }
  }
  EACH_STATE if (lane > 0) totals[0] = merge(totals[0], totals[lane]);
  totals[0] = merge_across(totals[0], worker, work_items_per_output, 1, temp);
  const uint output = slot;
  const int count = 1;
#endif

  // The first worker of each slot stores its outputs.
  if (slot >= slots || worker != 0) return;
  EACH_STATE {
    if (lane >= count) continue;
    if (partials) {
      partials[first + split * outputs + output + lane] = totals[lane];
    } else {
      results[first + output + lane] = finish(totals[lane], ddof);
    }
  }
}
