// Gives each item its root, and the background -1.
#include "ndimage/forest.cl"

KERNEL void find_regions(uint first_group, uint size, uint span_size, Forest parents, global int* roots) {
  EACH_ITEM(item) roots[item] = is_in_region(parents, item) ? root_of(parents, item) : -1;
}
