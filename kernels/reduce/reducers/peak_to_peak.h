// The largest item less the smallest, in the items' own type.
typedef struct {
  value_t low;
  value_t high;
} State;

INLINE State identity(void) {
  const State none = {HIGHEST, LOWEST};
  return none;
}

INLINE State add(State state, value_t value, long position) {
  state.low = minimum(state.low, value);
  state.high = maximum(state.high, value);
  return state;
}

INLINE State merge(State state, PARTIAL partial) {
  state.low = minimum(state.low, partial.low);
  state.high = maximum(state.high, partial.high);
  return state;
}

INLINE result_t finish(State state, real_t ddof) {
  // Integers wrap in the unsigned number_t. Floats avoid it, since the host's wider one would round twice.
  const bool is_float = is_nan(NOT_A_NUMBER);
  const value_t range =
      is_float ? (value_t)(state.high - state.low) : (value_t)((number_t)state.high - (number_t)state.low);
  // Every NaN becomes the same one, since which of several came first depends on the tiles.
  return is_nan(range) ? NOT_A_NUMBER : range;
}
