// Stores each value at the address that its key gives, within a window of `count` items from the address
// `first` on. The window lies at `start` in the chunk.
//
// The last of equal keys has to win, so two launches precede STORE: CLEAR zeroes `winners` at the addresses
// that the keys name, and FIND_LAST leaves there the highest index of an item with that key.

enum { CLEAR, FIND_LAST, STORE };

typedef struct {
  uint phase;
  global value_t* window;
  global uint* winners;  // It is null if all the values are the same.
  long first;
  uint count;
} Visitor;

INLINE void visit(const Visitor* scatter, Item item, uint index) {
  const ulong offset = item.key - scatter->first;
  if (offset >= scatter->count) return;
  if (scatter->phase == CLEAR) {
    atomic_xchg(&scatter->winners[offset], 0);
  } else if (scatter->phase == FIND_LAST) {
    atomic_max(&scatter->winners[offset], index);
  } else if (!scatter->winners || scatter->winners[offset] == index) {
    scatter->window[offset] = item.value;
  }
}

#include "lib/walk.cl"

KERNEL void scatter(uint first_group, uint packs, uint span_size, uint phase, global value_t* chunk,
                    uint start, global uint* winners, long first, uint count, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const uint begin = (first_group + get_group_id(0)) * span_size;
  Visitor visitor = {phase, chunk + start, winners, first, count};
  walk_packs(&operands, begin, min(begin + span_size, packs), &visitor);
}
