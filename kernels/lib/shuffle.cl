// The type Run as words, which is how it passes between work-items.

#include "lib/vendor.cl"

#define RUN_WORDS ((sizeof(Run) + 3) / 4)
#define EACH_WORD UNROLLED for (uint word = 0; word < RUN_WORDS; ++word)

typedef union {
  Run run;
  uint words[RUN_WORDS];
} RunWords;

#if SUB_GROUP > 1
INLINE Run shuffled(Run run, uint lane) {
  RunWords both;
  both.run = run;
  EACH_WORD both.words[word] = shuffle_word(both.words[word], lane);
  return both.run;
}
#endif
