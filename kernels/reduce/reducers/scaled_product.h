// A product of floats, kept as a fraction and a power of two. Parts of a product may overflow where the whole
// does not, and would then meet as 0 * inf.
typedef struct {
  long exponent;
  number_t fraction;
  PADDING
} State;

INLINE State identity(void) {
  const State none = {0, (number_t)ONE};
  return none;
}

INLINE State times_scaled(State state, number_t factor, long exponent) {
  const int own = exponent_of(factor);
  const number_t product = times(state.fraction, scaled(factor, -own));
  const int gained = exponent_of(product);
  state.fraction = scaled(product, -gained);
  state.exponent += exponent + own + gained;
  return state;
}

INLINE State add(State state, value_t value, long position) {
  return times_scaled(state, (number_t)value, 0);
}

INLINE State merge(State state, PARTIAL partial) {
  return times_scaled(state, (number_t)partial.fraction, partial.exponent);
}

INLINE result_t finish(State state, real_t ddof) {
  const long far = 4000;
  return (result_t)scaled(state.fraction, (int)(state.exponent > far    ? far
                                                : state.exponent < -far ? -far
                                                                        : state.exponent));
}
