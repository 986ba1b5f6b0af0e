// One level of the scan over a filter's states. Each row has `count` spans, and a work-item takes a block of
// BLOCK of them. A span takes a state to `transition` times that state, plus the span's entry in `states`.
//
// On the way up, a block starts from rest and leaves its last state in `block_states`. On the way down it
// starts from its entry there, and replaces each span's entry by the state before that span.

#define EACH_DELAY(at) UNROLLED for (int at = 0; at < STATE; ++at)

KERNEL void carry_states(uint first_group, uint rows, uint count, uint goes_down,
                         global const value_t* restrict transitions, uint level,
                         global value_t* restrict states, global value_t* restrict block_states) {
  const uint blocks = (count + BLOCK - 1) / BLOCK;
  const uint block = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  if (block >= rows * blocks) return;
  global const value_t* transition = transitions + level * STATE * STATE;
  const uint first = block % blocks * BLOCK;
  states += (block / blocks * count + first) * STATE;

  value_t state[STATE];
  EACH_DELAY(at) state[at] = goes_down ? block_states[block * STATE + at] : (value_t)0;
  for (uint span = 0; span < min((uint)BLOCK, count - first); ++span) {
    value_t next[STATE];
    EACH_DELAY(row) {
      next[row] = states[span * STATE + row];
      EACH_DELAY(column) next[row] += times(transition[row * STATE + column], state[column]);
    }
    EACH_DELAY(at) {
      if (goes_down) states[span * STATE + at] = state[at];
      state[at] = next[at];
    }
  }
  if (!goes_down) EACH_DELAY(at) block_states[block * STATE + at] = state[at];
}
