// Sets a bit for each window of 2^shift addresses that some key lies in. A group marks its own copy first.

typedef struct {
  local uint* marks;
  uint shift;
  uint last;
} Visitor;

INLINE void visit(Visitor* marker, Item item, uint index) {
  const uint window = item.key >> marker->shift;
  if (window != marker->last) atomic_or(&marker->marks[window / 32], 1u << window % 32);
  marker->last = window;
}

#include "lib/walk.cl"

KERNEL void mark_windows(uint first_group, uint packs, uint span_size, global uint* all_marks, uint shift,
                         PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  local uint marks[WORDS];
  for (uint word = get_local_id(0); word < WORDS; word += GROUP) marks[word] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint begin = (first_group + get_group_id(0)) * span_size;
  Visitor visitor = {marks, shift, UINT_MAX};
  walk_packs(&operands, begin, min(begin + span_size, packs), &visitor);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint word = get_local_id(0); word < WORDS; word += GROUP) {
    if (marks[word] != 0) atomic_or(&all_marks[word], marks[word]);
  }
}
