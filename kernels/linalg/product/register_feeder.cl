// Feeds two stages through registers, which hold the terms after those. On the way, items go through the
// fused code and are cut into slices.

#define MOST_LANES (16 / (int)sizeof(item_t))

typedef union {
  item_t items[MOST_LANES];
  uint4 whole;
} Loaded;

typedef struct {
  Loaded loads[ALL_LOADS];
  uint lost_bits;  // Its low half is not 0 once the slices have missed a part of an item.
} Feeder;

INLINE Loaded* loaded(Feeder* feeder, bool is_left, int load) {
  return &feeder->loads[is_left ? load : LOADS(true) + load];
}

// Compilers may unroll before they inline, and so need bounds that do not depend on the operand.
#define EACH_LANE_BY(step) \
  UNROLLED for (int lane = 0; lane < MOST_LANES; lane += (step)) if (lane < LOAD_LANES(is_left))
#define EACH_LANE EACH_LANE_BY(1)

INLINE void fetch(Feeder* feeder, const Operand* operand, int load, int first) {
  const bool is_left = operand->is_left;
  global const item_t* address = load_address(operand, load, first);
  Loaded* own = loaded(feeder, is_left, load);
  if (IS_ALIGNED(is_left)) {
    own->whole = is_inside(operand, load, 0, first) ? *(global const uint4*)address : 0;
  } else {
    EACH_LANE own->items[lane] = is_inside(operand, load, lane, first) ? address[lane] : 0;
  }
}

typedef union {
  staged_t items[MOST_LANES];
  uint words[MOST_LANES * sizeof(staged_t) / 4];
  uint2 word_pair;
  uint4 pack;
} Staged;

INLINE void store_staged(local staged_t* address, const Staged* staged, bool is_left) {
  const int bytes = LOAD_LANES(is_left) * sizeof(staged_t);
  if (LIES_ALONG_TERMS(is_left) != STAGED_ALONG_TERMS(is_left)) {
    EACH_LANE address[lane * PITCH(is_left)] = staged->items[lane];
  } else if (bytes >= 16) {
    EACH_LANE_BY(16 / sizeof(staged_t)) * (local uint4*)(address + lane) =
        *(const uint4*)(staged->items + lane);
  } else if (bytes == 8) {
    *(local uint2*)address = staged->word_pair;
  } else {
    *(local uint*)address = staged->words[0];
  }
}

INLINE void deliver(Feeder* feeder, const Operand* operand, int load, local staged_t* stage, int first) {
  const bool is_left = operand->is_left;
  operand_t values[MOST_LANES];
  EACH_LANE {
    const Position at = load_position(is_left, load, lane);
    const item_t item = loaded(feeder, is_left, load)->items[lane];
    const bool keeps_zero = !(is_left ? LEFT_IS_FUSED : RIGHT_IS_FUSED);
    values[lane] = keeps_zero || is_inside(operand, load, lane, first)
                       ? value_of(operand, item, at.across, first + at.term)
                       : 0;
  }
  const uint offset = offset_in_panel(is_left, load_position(is_left, load, 0));
  UNROLLED for (int slice = 0; slice < PLANES; ++slice) {
    Staged staged;
#if SLICES
    EACH_LANE_BY(2) staged.words[lane / 2] = cut_slice(values + lane, slice, &feeder->lost_bits);
#else
    EACH_LANE staged.items[lane] = values[lane];
#endif
    store_staged(panel_of(stage, is_left, slice) + offset, &staged, is_left);
  }
}

INLINE void fetch_all(Feeder* feeder, const Operand* left, const Operand* right, int first) {
  EACH_LOAD(true) fetch(feeder, left, load, first);
  EACH_LOAD(false) fetch(feeder, right, load, first);
}

// Fills `stage` with the terms from `first` on. The loads all come last, since waiting for one also waits for
// those after it.
INLINE void refill(Feeder* feeder, const Operand* left, const Operand* right, local staged_t* stage,
                   int first) {
  EACH_LOAD(true) deliver(feeder, left, load, stage, first);
  EACH_LOAD(false) deliver(feeder, right, load, stage, first);
  fetch_all(feeder, left, right, first + DEPTH);
}

INLINE void start_feeding(Feeder* feeder, const Operand* left, const Operand* right, local staged_t* stages) {
  fetch_all(feeder, left, right, 0);
  refill(feeder, left, right, stages, 0);
}

INLINE void feed(Feeder* feeder, const Operand* left, const Operand* right, local staged_t* free_stage,
                 int first, int step) {
  // Leaving out the last round helps short sums, but its test takes registers that the largest tiles may
  // lack.
  const bool tests_end = ROWS <= 64 || (UNITS != PLAIN_UNITS && LEFT_IS_ALIGNED && RIGHT_IS_ALIGNED);
  if (step == (feeds_late() ? STEPS - 1 : 0) && (!tests_end || first + DEPTH < left->depth))
    refill(feeder, left, right, free_stage, first + DEPTH);
}

INLINE void await_next_stage(void) {}
INLINE void stop_feeding(void) {}
