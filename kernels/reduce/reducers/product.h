// A product of integers, which wraps.
typedef struct {
  number_t product;
} State;

INLINE State identity(void) {
  const State none = {(number_t)ONE};
  return none;
}

INLINE State add(State state, value_t value, long position) {
  state.product = times(state.product, (number_t)value);
  return state;
}

INLINE State merge(State state, PARTIAL partial) {
  state.product = times(state.product, (number_t)partial.product);
  return state;
}

INLINE result_t finish(State state, real_t ddof) { return (result_t)state.product; }
