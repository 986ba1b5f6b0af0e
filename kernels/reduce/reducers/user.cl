// The user's operator, COMBINE, with its IDENTITY. It need not commute, and runs only on the device.
#define ORDERED 1

typedef struct {
  value_t value;
} State;

INLINE State identity(void) {
  const State none = {IDENTITY()};
  return none;
}

INLINE State add(State state, value_t value, long position) {
  state.value = COMBINE(state.value, value);
  return state;
}

INLINE State merge(State state, State later) { return add(state, later.value, 0); }

INLINE result_t finish(State state, real_t ddof) { return state.value; }
