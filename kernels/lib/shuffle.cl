// Passes a value between work-items as 32-bit words. The including file defines its type, ShuffleValue.

#include "lib/vendor.cl"

#define SHUFFLE_WORDS ((sizeof(ShuffleValue) + 3) / 4)
#define EACH_WORD UNROLLED for (uint word = 0; word < SHUFFLE_WORDS; ++word)

typedef union {
  ShuffleValue value;
  uint words[SHUFFLE_WORDS];
} ShuffleWords;

#if SUB_GROUP > 1
// Returns the value that the sub-group's work-item `source % SUB_GROUP` passes. All of them have to call it.
INLINE ShuffleValue shuffle_value(ShuffleValue value, uint source) {
  ShuffleWords cast;
  cast.value = value;
  EACH_WORD cast.words[word] = shuffle_word(cast.words[word], source);
  return cast.value;
}
#endif
