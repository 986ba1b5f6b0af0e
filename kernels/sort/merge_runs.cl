// Stably merges each pair of sorted runs of `run_length` keys within the rows or segments, by Merge Path. A
// group makes one piece of the result: it finds that piece's keys in both runs, and each work-item merges
// ITEMS of them. With INDEXED, the keys' positions move with them.

#include "sort/order.cl"
#include "sort/pieces.cl"

// This many work-items search side by side for each end of the piece.
#define PROBES 32

// Finds how many of the first `diagonal` merged keys come from the earlier run. The answer has to lie from
// `low` to `high`, and is left in `low`.
#define MERGE_PATH_SEARCH(low, high, diagonal, EARLIER, LATER)                                     \
  while (low < high) {                                                                             \
    const uint middle = (low + high) / 2;                                                          \
    if (ordered_bits(EARLIER(middle), flip) <= ordered_bits(LATER(diagonal - 1 - middle), flip)) { \
      low = middle + 1;                                                                            \
    } else {                                                                                       \
      high = middle;                                                                               \
    }                                                                                              \
  }

typedef struct {
  global const raw_t* keys;
  uint earlier, later;  // These are the lengths of the two adjacent runs.
} Runs;

// Sets cuts[i] to how many of the first diagonals[i] merged keys come from the earlier run, for i = 0 and 1.
INLINE void partition_runs(Runs runs, const uint* diagonals, ordered_t flip, local uint* temp, uint* cuts) {
#if GROUP >= 2 * PROBES
  const uint local_id = get_local_id(0);
  const uint diagonal = local_id < PROBES ? diagonals[0] : diagonals[1];
  local uint* bounds = temp + local_id / PROBES % 2 * 2;
  if (local_id == 0 || local_id == PROBES)
    bounds[0] = sub_sat(diagonal, runs.later), bounds[1] = min(diagonal, runs.earlier);
  for (uint remaining = min(runs.earlier, runs.later); remaining > 0; remaining /= PROBES) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint low = bounds[0], high = bounds[1];
    const uint probe = low + local_id % PROBES * ((high - low + PROBES - 1) / PROBES);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (local_id >= 2 * PROBES || probe >= high) continue;
    const bool is_taken = ordered_bits(runs.keys[probe], flip) <=
                          ordered_bits(runs.keys[runs.earlier + diagonal - 1 - probe], flip);
    is_taken ? atomic_max(&bounds[0], probe + 1) : atomic_min(&bounds[1], probe);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  cuts[0] = temp[0], cuts[1] = temp[2];
#else
#define IN_EARLIER(index) runs.keys[index]
#define IN_LATER(index) runs.keys[runs.earlier + index]
  UNROLLED for (int side = 0; side < 2; ++side) {
    uint low = sub_sat(diagonals[side], runs.later), high = min(diagonals[side], runs.earlier);
    if (side == 1) low = max(low, cuts[0]), high = min(high, cuts[0] + diagonals[1] - diagonals[0]);
    MERGE_PATH_SEARCH(low, high, diagonals[side], IN_EARLIER, IN_LATER)
    cuts[side] = low;
  }
#endif
}

KERNEL void merge_runs(uint first_group, PIECE_PARAMETERS, uint run_length, ordered_t flip,
                       global const raw_t* restrict keys, global raw_t* restrict merged,
                       global const uint* restrict positions, global uint* restrict merged_positions) {
  local ordered_t stage[PADDED(GROUP * ITEMS) + 1];
  local uint bounds[4];
  const uint local_id = get_local_id(0);
  const Piece piece = FIND_PIECE(first_group + get_group_id(0));

  // The group finds its pair of runs, and where the merge path crosses both ends of its piece.
  const uint pair = piece.offset & ~(2 * run_length - 1);
  const uint base = piece.start + pair;
  const Runs runs = {keys + base, min(run_length, piece.length - pair),
                     min(run_length, sub_sat(piece.length - pair, run_length))};
  const uint diagonals[2] = {piece.offset - pair, piece.offset - pair + piece.count};
  uint cuts[2];
  partition_runs(runs, diagonals, flip, bounds, cuts);

  // The piece's keys are staged in local memory: the earlier run's first, and from `split` on the later
  // run's.
  const uint split = cuts[1] - cuts[0];
#define SOURCE(index) (base + (index) + ((index) < split ? cuts[0] : runs.earlier + diagonals[0] - cuts[1]))
  raw_t own_keys[ITEMS];
  EACH_ITEM own_keys[item] = keys[SOURCE(min(item * GROUP + local_id, piece.count - 1))];
  EACH_ITEM stage[item * GROUP + local_id] = own_keys[item];
  barrier(CLK_LOCAL_MEM_FENCE);

#define STAGED_EARLIER(index) stage[index]
#define STAGED_LATER(index) stage[split + index]
  // Each work-item finds its own start on the merge path, and merges ITEMS keys serially.
  const uint own_diagonal = min(local_id * ITEMS, piece.count);
  uint early = sub_sat(own_diagonal, piece.count - split), high = min(own_diagonal, split);
  MERGE_PATH_SEARCH(early, high, own_diagonal, STAGED_EARLIER, STAGED_LATER)
  uint late = split + own_diagonal - early;
  raw_t next_early = stage[early], next_late = stage[late];
  uint origins[ITEMS];
  EACH_ITEM {
    const bool is_early = late >= piece.count ||
                          (early < split && ordered_bits(next_early, flip) <= ordered_bits(next_late, flip));
    own_keys[item] = is_early ? next_early : next_late;
    origins[item] = is_early ? early++ : late++;
    const raw_t next = stage[min(origins[item] + 1, piece.count)];
    next_early = is_early ? next : next_early;
    next_late = is_early ? next_late : next;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // The keys go from blocked to striped order through local memory, so that the stores coalesce.
  EACH_ITEM stage[local_id * (ITEMS + 1) + item] = own_keys[item];
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint target = piece.start + piece.offset;
  EACH_ITEM if (item * GROUP + local_id < piece.count) merged[target + item * GROUP + local_id] =
      stage[PADDED(item * GROUP + local_id)];

#if INDEXED
  // The positions follow the same way, each gathered from where its key came.
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ITEM stage[local_id * (ITEMS + 1) + item] = origins[item];
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ITEM {
    const uint index = item * GROUP + local_id;
    if (index < piece.count) merged_positions[target + index] = positions[SOURCE((uint)stage[PADDED(index)])];
  }
#endif
}
