// A union-find forest over a line of items, on which all work-items work at once. An item's parent comes
// before it, so the root of a tree is its first item, whatever the order of the unions. An item of the
// background points past itself.

typedef volatile global int* Forest;

INLINE bool is_in_region(Forest parents, int item) { return item >= 0 && parents[item] <= item; }

// Halves the path on its way. A parent that is out of date is still in the same tree.
INLINE int root_of(Forest parents, int item) {
  for (int parent = parents[item]; parent != item;) {
    const int next = parents[parent];
    if (next == parent) return parent;
    atomic_min(&parents[item], next);
    item = next;
    parent = parents[item];
  }
  return item;
}

#define EACH_ITEM(item)                                                          \
  for (int item = (first_group + get_group_id(0)) * span_size + get_local_id(0); \
       item < min((uint)(first_group + get_group_id(0) + 1) * span_size, size); item += GROUP)
