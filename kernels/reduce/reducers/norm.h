// The Euclidean length. Huge and tiny items have sums of their own, scaled by a power of two, so that no
// square overflows or vanishes where the result fits.
typedef struct {
  number_t tiny;
  number_t plain;
  number_t huge;
} State;

// The bounds leave room for 2^56 squares. They are built from float literals, which every device takes:
// 2^-56, 2^36 and 2^92 for float32; 2^-400, 2^400 and 2^600 for float64.
INLINE number_t high(void) {
  const number_t step = 0x1p100f;
  return sizeof(value_t) == 4 ? 0x1p36f : step * step * step * step;
}
INLINE number_t low(void) { return sizeof(value_t) == 4 ? 0x1p-56f : 1 / high(); }
INLINE number_t scale(void) { return sizeof(value_t) == 4 ? 0x1p92f : high() * 0x1p100f * 0x1p100f; }

INLINE State identity(void) {
  const State none = {0, 0, 0};
  return none;
}

INLINE State add(State state, value_t value, long position) {
  const number_t size = fabs(value);
  const bool is_huge = size > high();
  const bool is_tiny = size < low();
  const number_t moved = size * (is_huge ? 1 / scale() : is_tiny ? scale() : 1);
  state.tiny += is_tiny ? moved * moved : 0;
  state.plain += is_tiny || is_huge ? 0 : moved * moved;
  state.huge += is_huge ? moved * moved : 0;
  return state;
}

INLINE State merge(State state, PARTIAL partial) {
  state.tiny += partial.tiny;
  state.plain += partial.plain;
  state.huge += partial.huge;
  return state;
}

INLINE result_t finish(State state, real_t ddof) {
  // Plain items alone bypass hypot, which may round even beside a 0.
  if (state.plain != state.plain || (state.tiny == 0 && state.huge == 0)) return (result_t)SQRT(state.plain);
  return (result_t)hypot(hypot(SQRT(state.tiny) / scale(), SQRT(state.plain)), SQRT(state.huge) * scale());
}
