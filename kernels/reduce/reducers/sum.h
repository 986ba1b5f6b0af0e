// The sum of the items.
typedef struct {
  number_t total;
} State;

INLINE State identity(void) {
  const State none = {(number_t)0};
  return none;
}

INLINE State add(State state, value_t value, long position) {
  state.total += (number_t)value;
  return state;
}

INLINE State merge(State state, PARTIAL partial) {
  state.total += (number_t)partial.total;
  return state;
}

INLINE result_t finish(State state, real_t ddof) { return (result_t)state.total; }
