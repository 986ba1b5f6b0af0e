// Stores each value at its key, within a window of `count` items from the address `first` on, which lies at
// `start` in the chunk. So that the last of equal keys wins, two phases first find it, in the places that the
// keys name.

enum { CLEAR, CONTEST, STORE };

typedef struct {
  uint phase;
  global value_t* window;
  global uint* winners;  // Null if all the values are the same.
  long first;
  uint count;
} Visitor;

INLINE void visit(const Visitor* scatter, Item item, uint index) {
  const ulong place = item.key - scatter->first;
  if (place >= scatter->count) return;
  if (scatter->phase == CLEAR) {
    atomic_xchg(&scatter->winners[place], 0);
  } else if (scatter->phase == CONTEST) {
    atomic_max(&scatter->winners[place], index);
  } else if (!scatter->winners || scatter->winners[place] == index) {
    scatter->window[place] = item.value;
  }
}

#include "lib/walk.cl"

KERNEL void scatter(uint first_group, uint packs, uint share, uint phase, global value_t* chunk, uint start,
                    global uint* winners, long first, uint count, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint begin = (first_group + get_group_id(0)) * share;
  Visitor visitor = {phase, chunk + start, winners, first, count};
  walk_packs(&operands, begin, min(begin + share, packs), &visitor);
}
