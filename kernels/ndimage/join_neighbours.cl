// Unites each item of a region with those of its neighbours that lie `distances` before it. With `has_runs`,
// each item starts in the tree of the item just before it.
#include "ndimage/forest.cl"

INLINE void unite(Forest parents, int a, int b) {
  for (a = root_of(parents, a), b = root_of(parents, b); a != b;) {
    const int later = max(a, b);
    b = min(a, b);
    // If another work-item has given it a parent meanwhile, that parent has to join instead.
    const int earlier_parent = atomic_min(&parents[later], b);
    a = earlier_parent == later ? b : root_of(parents, earlier_parent);
  }
}

KERNEL void join_neighbours(uint first_group, uint size, uint span_size, Forest parents,
                            global const int* distances, uint count, uint has_runs) {
  EACH_ITEM(item) {
    if (!is_in_region(parents, item)) continue;
    const bool continues_run = has_runs && is_in_region(parents, item - 1);
    for (uint number = 0; number < count; ++number) {
      // Two runs that touch need only one union, at the first place where they do.
      const int neighbour = item - distances[number];
      if (is_in_region(parents, neighbour) && !(continues_run && is_in_region(parents, neighbour - 1)))
        unite(parents, item, neighbour);
    }
  }
}
