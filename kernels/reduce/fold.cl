// Reduces an expression with the reducer that precedes this file.
//
// A team of work-items shares an output. Long reductions are also split among groups, each taking `share`
// steps. With COLUMNS the outputs lie along the inner axes, and a team owns a pack of them; otherwise the
// inner axes are reduced, and a team owns one row.
#include "lib/merge_states.cl"
#include "lib/packs.cl"

// A batch starts from the identity and then joins the total, which keeps rounding errors small.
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

// Positions rise along a work-item's path only if a single axis is reduced; a merge takes any order.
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

// Writes a state for each split and output, or, given no partials, the finished results; either from `first`
// on.
KERNEL void fold(uint first_group, uint slots, uint steps, uint team, uint share, uint outputs, uint length,
                 global State* partials, global result_t* results, uint first, real_t ddof, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  local State room[GROUP];

  // Neighbouring work-items read neighbouring packs.
  const uint teams = GROUP / team;
  const uint self = get_local_id(0);
  const uint member = COLUMNS ? self / teams : self % team;
  const uint group = first_group + get_group_id(0);
  const uint groups_per_split = (slots + teams - 1) / teams;
  const uint split = group / groups_per_split;
  const uint slot = group % groups_per_split * teams + (COLUMNS ? self % teams : self / team);

  State totals[STATES];
  EACH_STATE totals[lane] = identity();
#if ORDERED
  // Each member takes a run of steps, and the last one what is left over.
  const uint begin = split * share + member * (share / team);
  const bool takes_rest = (split + 1) * share >= steps && member == team - 1;
  if (slot < slots) accumulate(&operands, slot, begin, min(begin + share / team, steps), 1, totals);
#else
  const bool takes_rest = split == 0 && member == 0;
  if (slot < slots) {
    accumulate(&operands, slot, split * share + member, min((split + 1) * share, steps), team, totals);
  }
#endif

#if COLUMNS
  EACH_LANE totals[lane] = merge_team(totals[lane], member, team, teams, room);
  const Place place = locate(&operands, 0, slot);
  const uint output = place.flat;
  const int count = lanes_at(&operands, place);
#else
  // The items after the last whole pack.
  if (!WHOLE_PACKS && slot < slots && takes_rest) {
    for (int lane = 0; steps * LANES + lane < length; ++lane) {
      const Item item = load_item(&operands, locate(&operands, slot, steps), lane);
      totals[0] = merge(totals[0], add(identity(), item.value, item.position));
    }
  }
  EACH_STATE if (lane > 0) totals[0] = merge(totals[0], totals[lane]);
  totals[0] = merge_team(totals[0], member, team, 1, room);
  const uint output = slot;
  const int count = 1;
#endif

  if (slot >= slots || member != 0) return;
  EACH_STATE {
    if (lane >= count) continue;
    if (partials) {
      partials[first + split * outputs + output + lane] = totals[lane];
    } else {
      results[first + output + lane] = finish(totals[lane], ddof);
    }
  }
}
