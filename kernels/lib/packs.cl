// Loads and stores of a pack: LANES items that are neighbours along the last inner axis.
//
// The generated code before this file describes one fused expression:
//   Operands, PARAMETERS, ARGUMENTS   its buffers, strides and scalars
//   Item                              a value, with its position or its key
//   locate(operands, outer, inner)    the Place of pack `inner` in row `outer`
//   load_item, store_item             one lane at a place
//   load_aligned, store_aligned       all lanes as vectors, if ALIGNED

// Unrolling lets the lanes stay in a GPU's registers and share a CPU's vector instructions.
#define EACH_LANE UNROLLED for (int lane = 0; lane < LANES; ++lane)

// Returns the number of items in a pack. Only the last pack of a row can be short.
INLINE int lanes_at(const Operands* operands, Place place) {
  return WHOLE_PACKS ? LANES : (int)min((uint)LANES, operands->width - place.column);
}

// Returns a pack number below which every pack is whole.
INLINE uint whole_packs(const Operands* operands) {
  return WHOLE_PACKS ? UINT_MAX : IS_LINE ? operands->width / LANES : 0;
}

INLINE void load_whole_pack(const Operands* operands, Place place, Item* items) {
#if ALIGNED
  load_aligned(operands, place, items);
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
    EACH_LANE items[lane] = load_item(operands, place, min(lane, lanes - 1));
  }
}

#if HAS_TARGET
INLINE void store_whole_pack(const Operands* operands, Place place, const Item* items) {
#if ALIGNED
  store_aligned(operands, place, items);
#else
  EACH_LANE store_item(operands, place, lane, items[lane].value);
#endif
}

INLINE void store_pack(const Operands* operands, Place place, const Item* items) {
  const int lanes = lanes_at(operands, place);
  if (lanes == LANES) {
    store_whole_pack(operands, place, items);
  } else {
    EACH_LANE if (lane < lanes) store_item(operands, place, lane, items[lane].value);
  }
}
#endif
