// Variance, standard deviation (take_root) or skewness (standardise), in one stable pass.
//
// The sums are of powers of the distance from `centre`. A batch takes its first item as the centre, and every
// merge moves it to the mean. The first power keeps what rounding the centre has lost.
typedef struct {
  long count;
  number_t centre;
  number_t first;
  number_t second;
  number_t third;
} State;

INLINE State identity(void) {
  const State none = {0, 0, 0, 0, 0};
  return none;
}

// Around its first item, a batch's powers add up to as much as its length times those around the mean. So
// items are scaled by this factor, which makes the highest power 64 times smaller.
INLINE number_t headroom(void) { return standardise ? 0.25f : 0.125f; }

INLINE State add(State state, value_t value, long position) {
  if (skip_nan && is_nan(value)) return state;
  const number_t item = value * headroom();
  state.centre = state.count == 0 ? item : state.centre;
  const number_t distance = item - state.centre;
  state.count += 1;
  state.first += distance;
  state.second += distance * distance;
  if (standardise) state.third += distance * distance * distance;
  return state;
}

INLINE State recentred(State state, number_t centre) {
  const number_t shift = state.centre - centre;
  const number_t moved = (number_t)state.count * shift;
  if (standardise) state.third += shift * (3 * state.second + shift * (3 * state.first + moved));
  state.second += shift * (2 * state.first + moved);
  state.first += moved;
  state.centre = centre;
  return state;
}

INLINE State merge(State state, PARTIAL partial) {
  if (partial.count == 0) return state;
  State other = {partial.count, partial.centre, partial.first, partial.second, partial.third};
  if (state.count == 0) state.centre = other.centre;
  const number_t excess = state.first + other.first + (number_t)other.count * (other.centre - state.centre);
  const number_t mean = state.centre + excess / (number_t)(state.count + other.count);
  state = recentred(state, mean);
  other = recentred(other, mean);
  state.count += other.count;
  state.first += other.first;
  state.second += other.second;
  state.third += other.third;
  return state;
}

INLINE result_t finish(State state, real_t ddof) {
  const number_t count = (number_t)state.count;
  const number_t offset = DIVIDE(state.first, count);
  const number_t rounded = state.second - offset * state.first;
  const number_t squares = rounded < 0 ? 0 : rounded;
  if (standardise) {
    const number_t cubes = state.third - offset * (3 * state.second - 2 * offset * state.first);
    const number_t deviation = SQRT(squares / count);
    // As in SciPy, the result is NaN where the spread is lost in the mean's rounding, or its cube underflows.
    const number_t epsilon = sizeof(value_t) == 4 ? 0x1p-23f : 0x1p-52f;
    const number_t least = sizeof(value_t) == 4 ? 0x1p-42f : (number_t)0x1p-113f * 0x1p-113f * 0x1p-114f;
    if (deviation <= epsilon * fabs(state.centre) || deviation < least * headroom()) return NAN;
    return (result_t)(cubes / squares / deviation);
  }
  if (skip_nan && count <= ddof) return NAN;
  // Only an item that is not finite spoils the first power. Otherwise the squares have overflowed.
  if (squares != squares && fabs(state.first) < INFINITY && count > 0) return INFINITY;
  const number_t variance = DIVIDE(squares, count > ddof ? count - ddof : 0);
  const number_t unit = DIVIDE(1, headroom());
  return (result_t)(take_root ? SQRT(variance) * unit : variance * unit * unit);
}
