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
#if HINT
    uint4 w = 0;
    if (is_inside(operand, load_position(is_left, load, 0), first))
      __asm__ volatile("ld.global.nc.L1::no_allocate.L2::256B.v4.u32 {%0,%1,%2,%3}, [%4];"
                       : "=r"(w.x), "=r"(w.y), "=r"(w.z), "=r"(w.w)
                       : "l"(address));
    own->whole = w;
    return;
#endif
    own->whole =
        is_inside(operand, load_position(is_left, load, 0), first) ? *(global const uint4*)address : 0;
  } else {
    EACH_LANE own->items[lane] =
        is_inside(operand, load_position(is_left, load, lane), first) ? address[lane] : 0;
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
    values[lane] =
        keeps_zero || is_inside(operand, load_position(is_left, load, IS_ALIGNED(is_left) ? 0 : lane), first)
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

// Fills a part of `stage`, which is the free one while that with the terms from `first` on is in use.
INLINE void feed(Feeder* feeder, const Operand* operand, int load, local staged_t* stage, int first) {
  deliver(feeder, operand, load, stage, first + DEPTH);
  fetch(feeder, operand, load, first + 2 * DEPTH);
}

INLINE void start_feeding(Feeder* feeder, const Operand* left, const Operand* right, local staged_t* stages) {
  UNROLLED for (int load = 0; load < LOADS(true); ++load) fetch(feeder, left, load, 0);
  UNROLLED for (int load = 0; load < LOADS(false); ++load) fetch(feeder, right, load, 0);
  UNROLLED for (int load = 0; load < LOADS(true); ++load) feed(feeder, left, load, stages, -DEPTH);
  UNROLLED for (int load = 0; load < LOADS(false); ++load) feed(feeder, right, load, stages, -DEPTH);
}

INLINE void end_feeding(void) {}
INLINE void stop_feeding(void) {}
