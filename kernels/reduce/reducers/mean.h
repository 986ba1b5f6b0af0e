// The arithmetic mean. With skip_nan, NaNs are neither added nor counted.
typedef struct {
  long count;
  number_t total;
  PADDING
} State;

INLINE State identity(void) {
  const State none = {0, (number_t)0};
  return none;
}

INLINE State add(State state, value_t value, long position) {
  if (skip_nan && is_nan(value)) return state;
  state.total += (number_t)value;
  state.count += 1;
  return state;
}

INLINE State merge(State state, PARTIAL partial) {
  state.total += (number_t)partial.total;
  state.count += partial.count;
  return state;
}

INLINE result_t finish(State state, real_t ddof) {
  return (result_t)divide_parts(state.total, (real_t)state.count);
}
