// Where the smallest or the largest item is: the first NaN if there is one, else the first of equals.
typedef struct {
  long position;
  value_t best;
  PADDING
} State;

INLINE State identity(void) {
  const State none = {LONG_MAX, largest ? LOWEST : HIGHEST};
  return none;
}

INLINE bool beats(value_t a, value_t b) {
  return ((largest ? is_less(b, a) : is_less(a, b)) | is_nan(a)) & !is_nan(b);
}

INLINE State add(State state, value_t value, long position) {
  const bool wins = beats(value, state.best);
  state.best = wins ? value : state.best;
  state.position = wins ? position : state.position;
  return state;
}

INLINE State merge(State state, PARTIAL partial) {
  const bool wins = beats(partial.best, state.best) |
                    (!beats(state.best, partial.best) & (partial.position < state.position));
  state.best = wins ? partial.best : state.best;
  state.position = wins ? partial.position : state.position;
  return state;
}

// If nothing beat the identity, all items equal it.
INLINE result_t finish(State state, real_t ddof) { return state.position == LONG_MAX ? 0 : state.position; }
