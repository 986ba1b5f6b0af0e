// The smallest or the largest item.
typedef struct {
  value_t best;
} State;

INLINE State identity(void) {
  const State none = {skip_nan ? NOT_A_NUMBER : largest ? LOWEST : HIGHEST};
  return none;
}

INLINE State add(State state, value_t value, long position) {
  const value_t best = largest ? maximum(state.best, value) : minimum(state.best, value);
  state.best = skip_nan && is_nan(value) ? state.best : skip_nan && is_nan(state.best) ? value : best;
  return state;
}

INLINE State merge(State state, PARTIAL partial) { return add(state, partial.best, 0); }

INLINE result_t finish(State state, real_t ddof) {
  // Every NaN becomes the same one, since which of several came first depends on the tiles.
  return is_nan(state.best) ? NOT_A_NUMBER : state.best;
}
