// Loads and stores of a pack: LANES items that are neighbours along the last inner axis.
//
// The generated code before this file describes one fused expression:
//   Operands, PARAMETERS, ARGUMENTS   its buffers, strides and scalars
//   Item                              a value, with its position or its key; or several outputs
//   IS_COSTLY                         whether it is more than a few simple instructions
//   locate(operands, outer, inner)    the Place of pack `inner` in row `outer`
//   load_item, store_item             one lane at a place
//   load_aligned, store_aligned       all lanes as vectors, if ALIGNED
//   PATCH                             the packs of a patch; locate() counts patches, and gives the first
//   member_of(place, member)          the place of another
//   is_repeat(place)                  whether an earlier patch has that member too, and stores it
//   packs_on, row_of, flat_of         with patches: a place further along its row; a place's indexes
//   HAS_SERIAL, serial_t              whether it has a serial reduction, and that one's result
//   HAS_STAGED, EACH_STAGED(apply)    apply(n, type) for the inputs that are read from local memory
//   fetch_n(operands, place)          such an input's item from its buffer

// Unrolling lets the lanes stay in a GPU's registers and share a CPU's vector instructions.
#define EACH_LANE UNROLLED for (int lane = 0; lane < LANES; ++lane)
#define EACH_MEMBER UNROLLED for (int member = 0; member < PATCH; ++member)

// Declares STAGED_ITEMS of local memory for a staged input, in a kernel that has `operands`.
#define DECLARE_STAGED(n, type)       \
  local type staged##n[STAGED_ITEMS]; \
  operands.staged##n = staged##n;

// A CPU's compiler vectorises a loop over the lanes more surely than their unrolled code, and far sooner.
#define LOOPS_OVER_LANES (GROUP == 1 && LANES >= 8 && !ALIGNED)
#define FOR_LANES(count)                                                                          \
  PRAGMA(clang loop vectorize_width(LANES < 16 ? LANES : 16) interleave_count(1) unroll(disable)) \
  for (int lane = 0; lane < (count); ++lane)

// Returns the number of items in a pack. Only the last pack of a row can be short.
INLINE int lanes_at(const Operands* operands, Place place) {
  return WHOLE_PACKS ? LANES : (int)min((uint)LANES, operands->width - place.column);
}

// Returns a pack number below which every pack is whole.
INLINE uint whole_packs(const Operands* operands) {
  return WHOLE_PACKS ? UINT_MAX : IS_LINE ? operands->width / LANES : 0;
}

#if LOOPS_OVER_LANES
#define LANE_VALUE Item
#define LANE_VALUES LaneItems
#define GET_LANE item_at
#define SET_LANE set_item
#include "lib/lane_words.cl"
#endif

// Loads the first `lanes` items of a pack, and repeats the last of them.
INLINE void load_lanes(const Operands* operands, Place place, int lanes, Item* items) {
#if LOOPS_OVER_LANES && IS_COSTLY
  LaneItems loaded;
  FOR_LANES(lanes) set_item(&loaded, lane, load_item(operands, place, lane));
  EACH_LANE items[lane] = item_at(&loaded, min(lane, lanes - 1));
#else
  EACH_LANE items[lane] = load_item(operands, place, min(lane, lanes - 1));
#endif
}

INLINE void load_whole_pack(const Operands* operands, Place place, Item* items) {
#if ALIGNED
  load_aligned(operands, place, items);
#elif LOOPS_OVER_LANES && IS_COSTLY
  load_lanes(operands, place, LANES, items);
#else
  EACH_LANE items[lane] = load_item(operands, place, lane);
#endif
}

// A short pack repeats its last item.
INLINE void load_pack(const Operands* operands, Place place, Item* items) {
  const int lanes = lanes_at(operands, place);
  if (lanes == LANES) {
    load_whole_pack(operands, place, items);
  } else {
    load_lanes(operands, place, lanes, items);
  }
}

#if HAS_TARGET
INLINE void store_whole_pack(const Operands* operands, Place place, const Item* items) {
#if ALIGNED
  store_aligned(operands, place, items);
#else
  EACH_LANE store_item(operands, place, lane, items[lane]);
#endif
}

// Computes the first `lanes` items of a pack and stores them.
INLINE void map_lanes(const Operands* operands, Place place, int lanes) {
  FOR_LANES(lanes) store_item(operands, place, lane, load_item(operands, place, lane));
}

INLINE void store_pack(const Operands* operands, Place place, const Item* items) {
  const int lanes = lanes_at(operands, place);
  if (lanes == LANES) {
    store_whole_pack(operands, place, items);
  } else {
    EACH_LANE if (lane < lanes) store_item(operands, place, lane, items[lane]);
  }
}
#endif
