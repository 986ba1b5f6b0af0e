// Finds a key's bin. Without BY_EDGES, the bin is the key's distance from `low`. With it, the bin is
// estimated, and searched for only where the estimate is unsure; host/ops/group/binning.hpp explains the
// parameters. The host defines the types distance_t and estimate_t.

#define NO_BIN UINT_MAX
#define BINNING_PARAMETERS                                                                       \
  item_key_t low, item_key_t high, uint last, global const item_key_t *starts, estimate_t scale, \
      estimate_t shift, estimate_t sure_above, estimate_t sure_below, uint max_error
#define BINNING_ARGUMENTS low, high, last, starts, scale, shift, sure_above, sure_below, max_error

typedef struct {
  item_key_t low, high;
  uint last;
  global const item_key_t* starts;
  estimate_t scale, shift, sure_above, sure_below;
  uint max_error;
} Binning;

INLINE uint bin_of(const Binning* bins, item_key_t key) {
  if (!(key >= bins->low && key <= bins->high)) return NO_BIN;
  const distance_t distance = (distance_t)key - (distance_t)bins->low;
  if (!BY_EDGES) return distance;

  // The estimate is right unless its fraction is close to an edge.
  const estimate_t estimate = fma((estimate_t)distance, bins->scale, bins->shift);
  uint bin = fmin(fmax(estimate, 0), (estimate_t)bins->last);
  const estimate_t rest = estimate - bin;
  if (rest > bins->sure_above && rest < bins->sure_below) return bin;

  // A binary search of the bins' least keys decides among the bins within `max_error` of the estimate.
  uint upper = min(bin + bins->max_error, bins->last);
  bin = max(bin, bins->max_error) - bins->max_error;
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
