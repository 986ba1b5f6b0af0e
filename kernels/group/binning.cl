// Finds a key's bin. Without BY_EDGES it is the key's distance from `low`; host/ops/group/binning.hpp
// explains the rest.

#define NO_BIN UINT_MAX
#define BINNING_PARAMETERS                                                                       \
  item_key_t low, item_key_t high, uint last, global const item_key_t *starts, estimate_t scale, \
      estimate_t shift, estimate_t sure_above, estimate_t sure_below, uint reach
#define BINNING_ARGUMENTS low, high, last, starts, scale, shift, sure_above, sure_below, reach

typedef struct {
  item_key_t low, high;
  uint last;
  global const item_key_t* starts;
  estimate_t scale, shift, sure_above, sure_below;
  uint reach;
} Binning;

INLINE uint bin_of(const Binning* bins, item_key_t key) {
  if (!(key >= bins->low && key <= bins->high)) return NO_BIN;
  const distance_t distance = (distance_t)key - (distance_t)bins->low;
  if (!BY_EDGES) return distance;

  const estimate_t estimate = fma((estimate_t)distance, bins->scale, bins->shift);
  uint bin = fmin(fmax(estimate, 0), (estimate_t)bins->last);
  const estimate_t rest = estimate - bin;
  if (rest > bins->sure_above && rest < bins->sure_below) return bin;

  uint upper = min(bin + bins->reach, bins->last);
  bin = max(bin, bins->reach) - bins->reach;
  while (bin < upper) {
    const uint middle = (bin + upper + 1) / 2;
    if (bins->starts[middle] <= key) {
      bin = middle;
    } else {
      upper = middle - 1;
    }
  }
  return bin;
}
