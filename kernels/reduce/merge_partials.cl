// Merges the partial states that fold.cl left, where there are too many outputs to finish on the host.
// `earlier` holds the states of earlier tiles, if any. The result goes to `later`, or, given none, is
// finished.
#include "lib/merge_states.cl"

KERNEL void merge_partials(uint first_group, uint outputs, uint splits, uint team,
                           global const State* partials, global const State* earlier, global State* later,
                           global result_t* results, uint first, real_t ddof) {
  local State room[GROUP];
  const uint teams = GROUP / team;
  const uint member = get_local_id(0) / teams;
  const uint output = (first_group + get_group_id(0)) * teams + get_local_id(0) % teams;

  State total = identity();
  if (output < outputs) {
    if (member == 0) IF_GIVEN(earlier) total = earlier[output];
    // Each member takes a run of splits, which keeps their order.
    const uint run = (splits + team - 1) / team;
    UNROLLED_BY(4) for (uint split = member * run; split < min((member + 1) * run, splits); ++split) {
      total = merge(total, partials[split * outputs + output]);
    }
  }
  total = merge_team(total, member, team, teams, room);

  if (output >= outputs || member != 0) return;
  if (later) {
    later[output] = total;
  } else {
    results[first + output] = finish(total, ddof);
  }
}
