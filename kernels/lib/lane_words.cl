// Holds a value for each lane so that a loop over the lanes becomes vector instructions, whatever the value's
// type: the same word of all the lanes lies side by side. The including file defines these names:
//   LANE_VALUE   the type
//   LANE_VALUES  the type of the holder
//   GET_LANE     value = GET_LANE(&holder, lane)
//   SET_LANE     SET_LANE(&holder, lane, value)

#define LANE_WORDS ((sizeof(LANE_VALUE) + 3) / 4)

typedef struct {
  uint words[LANE_WORDS][LANES];
} LANE_VALUES;

INLINE LANE_VALUE GET_LANE(const LANE_VALUES* holder, int lane) {
  union {
    LANE_VALUE value;
    uint words[LANE_WORDS];
  } cast;
  UNROLLED for (uint word = 0; word < LANE_WORDS; ++word) cast.words[word] = holder->words[word][lane];
  return cast.value;
}

INLINE void SET_LANE(LANE_VALUES* holder, int lane, LANE_VALUE value) {
  union {
    LANE_VALUE value;
    uint words[LANE_WORDS];
  } cast;
  cast.value = value;
  UNROLLED for (uint word = 0; word < LANE_WORDS; ++word) holder->words[word][lane] = cast.words[word];
}

#undef LANE_VALUE
#undef LANE_VALUES
#undef GET_LANE
#undef SET_LANE
