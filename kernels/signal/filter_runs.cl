// Runs a cascade of SECTIONS recursive filters of one ORDER, in the transposed direct form II. A work-item
// takes a run of `run_size` samples of a row, and the group moves SLICE samples of each of its runs at a
// time, through local memory.
//
// Without WRITES, each run starts from rest and leaves its last state in `states`. With it, a run starts from
// its entry there, and a row's last run leaves its state in `last_states`.

#define STATE (SECTIONS * ORDER)
#if STATE <= 32
#define IN_REGISTERS UNROLLED
#else
#define IN_REGISTERS
#endif
#define EACH_DELAY IN_REGISTERS for (int at = 0; at < STATE; ++at)

// A section's coefficients are its ORDER + 1 of b, and then its ORDER of a from a[1] on.
#define SECTION_SIZE (2 * ORDER + 1)

INLINE value_t filter_sample(value_t sample, value_t* state, global const value_t* restrict coefficients) {
  IN_REGISTERS for (int section = 0; section < SECTIONS; ++section) {
    global const value_t* b = coefficients + section * SECTION_SIZE;
    value_t* delays = state + section * ORDER;
    const value_t result = times(b[0], sample) + delays[0];
    IN_REGISTERS for (int at = 0; at < ORDER; ++at) delays[at] =
        (at + 1 < ORDER ? delays[at + 1] : (value_t)0) + times(b[at + 1], sample) -
        times(b[ORDER + at + 1], result);
    sample = result;
  }
  return sample;
}

// Runs the statement for a work-item's share of the slices that start so far into their runs.
#define EACH_STAGED(start, statement)                                                                   \
  UNROLLED for (uint turn = 0; turn < SLICE; ++turn) {                                                  \
    const uint owner =                                                                                  \
        GROUP >= SLICE ? turn * (GROUP / SLICE) + local_id / SLICE : (turn * GROUP + local_id) / SLICE; \
    const uint at = GROUP >= SLICE ? local_id % SLICE : (turn * GROUP + local_id) % SLICE;              \
    const uint address = places[owner].x + (start) + at;                                                \
    const bool is_within = (start) + at < places[owner].y;                                              \
    statement;                                                                                          \
  }

KERNEL void filter_runs(uint first_group, uint rows, uint pitch, uint first_sample, uint length,
                        uint run_size, global const value_t* restrict coefficients,
                        global const value_t* restrict samples, global value_t* restrict results,
                        global value_t* states, global value_t* last_states) {
  const uint local_id = get_local_id(0);
  const uint runs = (length + run_size - 1) / run_size;
  const uint run = (first_group + get_group_id(0)) * GROUP + local_id;
  const uint done_before = run % runs * run_size;
  const uint count = run < rows * runs ? min(run_size, length - done_before) : 0;
  local value_t slices[GROUP][SLICE + 1];
  local uint2 places[GROUP];
  places[local_id] = (uint2)(run / runs * pitch + first_sample + done_before, count);
  value_t state[STATE];
  EACH_DELAY state[at] = WRITES && count > 0 ? states[run * STATE + at] : (value_t)0;
  barrier(CLK_LOCAL_MEM_FENCE);

  // The next slices are on their way while the present ones are filtered.
  value_t fetched[SLICE];
  EACH_STAGED(0, fetched[turn] = is_within ? samples[address] : (value_t)0)
  for (uint done = 0; done < min(run_size, length); done += SLICE) {
    EACH_STAGED(done, slices[owner][at] = fetched[turn])
    barrier(CLK_LOCAL_MEM_FENCE);
    if (done + SLICE < run_size)
      EACH_STAGED(done + SLICE, fetched[turn] = is_within ? samples[address] : (value_t)0)
    UNROLLED_BY(8) for (int at = 0; at < min(SLICE, (int)(count - done)); ++at) {
      const value_t result = filter_sample(slices[local_id][at], state, coefficients);
      if (WRITES) slices[local_id][at] = result;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (WRITES) EACH_STAGED(done, if (is_within) results[address] = slices[owner][at])
  }

  if (count == 0 || (WRITES && run % runs + 1 < runs)) return;
  global value_t* last_state = WRITES ? last_states + run / runs * STATE : states + run * STATE;
  EACH_DELAY last_state[at] = state[at];
}
