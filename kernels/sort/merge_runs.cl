// Merges, stably, each two sorted runs of `run` keys within the rows or segments. A group makes one piece of
// the result: it finds that piece's keys in both runs, and each work-item merges ITEMS of them.

#include "sort/order.cl"
#include "sort/pieces.cl"

// Work-items that search side by side for each end of the piece.
#define PROBES 32

// Of the first `taken` merged keys, the earlier run gives at least `low` and at most `high`.
#define NARROW(low, high, taken, EARLIER, LATER)                                                \
  while (low < high) {                                                                          \
    const uint middle = (low + high) / 2;                                                       \
    if (ordered_bits(EARLIER(middle), flip) <= ordered_bits(LATER(taken - 1 - middle), flip)) { \
      low = middle + 1;                                                                         \
    } else {                                                                                    \
      high = middle;                                                                            \
    }                                                                                           \
  }

typedef struct {
  global const raw_t* keys;
  uint earlier, later;  // Their lengths.
} Runs;

// How many keys the earlier run gives to the merged ones before `taken[0]`, and before `taken[1]`.
INLINE void find_cuts(Runs runs, const uint* taken, ordered_t flip, local uint* room, uint* cuts) {
#if GROUP >= 2 * PROBES
  const uint self = get_local_id(0);
  const uint wanted = self < PROBES ? taken[0] : taken[1];
  local uint* bounds = room + self / PROBES % 2 * 2;
  if (self == 0 || self == PROBES)
    bounds[0] = sub_sat(wanted, runs.later), bounds[1] = min(wanted, runs.earlier);
  for (uint left = min(runs.earlier, runs.later); left > 0; left /= PROBES) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint low = bounds[0], high = bounds[1];
    const uint probe = low + self % PROBES * ((high - low + PROBES - 1) / PROBES);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self >= 2 * PROBES || probe >= high) continue;
    const bool is_taken = ordered_bits(runs.keys[probe], flip) <=
                          ordered_bits(runs.keys[runs.earlier + wanted - 1 - probe], flip);
    is_taken ? atomic_max(&bounds[0], probe + 1) : atomic_min(&bounds[1], probe);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  cuts[0] = room[0], cuts[1] = room[2];
#else
#define IN_EARLIER(place) runs.keys[place]
#define IN_LATER(place) runs.keys[runs.earlier + place]
  UNROLLED for (int side = 0; side < 2; ++side) {
    uint low = sub_sat(taken[side], runs.later), high = min(taken[side], runs.earlier);
    if (side == 1) low = max(low, cuts[0]), high = min(high, cuts[0] + taken[1] - taken[0]);
    NARROW(low, high, taken[side], IN_EARLIER, IN_LATER)
    cuts[side] = low;
  }
#endif
}

KERNEL void merge_runs(uint first_group, PIECE_PARAMETERS, uint run, ordered_t flip,
                       global const raw_t* restrict keys, global raw_t* restrict merged,
                       global const uint* restrict positions, global uint* restrict merged_positions) {
  local ordered_t stage[SPACED(GROUP * ITEMS) + 1];
  local uint bounds[4];
  const uint self = get_local_id(0);
  const Piece piece = PIECE_NUMBERED(first_group + get_group_id(0));
  const uint pair = piece.offset & ~(2 * run - 1);
  const uint base = piece.start + pair;
  const Runs runs = {keys + base, min(run, piece.length - pair), min(run, sub_sat(piece.length - pair, run))};
  const uint taken[2] = {piece.offset - pair, piece.offset - pair + piece.count};
  uint cuts[2];
  find_cuts(runs, taken, flip, bounds, cuts);

  // The stage holds the earlier run's keys, and from `split` on the later one's.
  const uint split = cuts[1] - cuts[0];
#define SOURCE(place) (base + (place) + ((place) < split ? cuts[0] : runs.earlier + taken[0] - cuts[1]))
  raw_t own[ITEMS];
  EACH_ITEM own[item] = keys[SOURCE(min(item * GROUP + self, piece.count - 1))];
  EACH_ITEM stage[item * GROUP + self] = own[item];
  barrier(CLK_LOCAL_MEM_FENCE);

#define STAGED_EARLIER(place) stage[place]
#define STAGED_LATER(place) stage[split + place]
  const uint done = min(self * ITEMS, piece.count);
  uint early = sub_sat(done, piece.count - split), high = min(done, split);
  NARROW(early, high, done, STAGED_EARLIER, STAGED_LATER)
  uint late = split + done - early;
  raw_t next_early = stage[early], next_late = stage[late];
  uint origins[ITEMS];
  EACH_ITEM {
    const bool is_early = late >= piece.count ||
                          (early < split && ordered_bits(next_early, flip) <= ordered_bits(next_late, flip));
    own[item] = is_early ? next_early : next_late;
    origins[item] = is_early ? early++ : late++;
    const raw_t next = stage[min(origins[item] + 1, piece.count)];
    next_early = is_early ? next : next_early;
    next_late = is_early ? next_late : next;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  EACH_ITEM stage[self * (ITEMS + 1) + item] = own[item];
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint target = piece.start + piece.offset;
  EACH_ITEM if (item * GROUP + self < piece.count) merged[target + item * GROUP + self] =
      stage[SPACED(item * GROUP + self)];
#if INDEXED
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ITEM stage[self * (ITEMS + 1) + item] = origins[item];
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ITEM {
    const uint place = item * GROUP + self;
    if (place < piece.count) merged_positions[target + place] = positions[SOURCE((uint)stage[SPACED(place)])];
  }
#endif
}
