// Radix selection. A group finds the key that a sort would put at one rank of one row, a digit at a time. It
// stores that item or, with TAKES_END, the positions of all up to that rank, in their old order.
#include "sort/order.cl"

// These count the keys before the wanted one, and those equal to it.
typedef uint2 Aggregate;
INLINE Aggregate empty_aggregate(void) { return (uint2)(0, 0); }
INLINE Aggregate join(Aggregate earlier, Aggregate later) { return earlier + later; }
#include "lib/collectives.cl"

#define OWN_DIGITS (GROUP < DIGITS ? DIGITS / GROUP : 1)
#define AT_ONCE (GROUP == 1 ? 1 : 16)
#define MARKED 16

typedef struct {
  global const raw_t* items;
  uint length;
  ordered_t flip;
  ordered_t reverse;  // All of a key's bits, if ranks count from the back.
} Row;

typedef struct {
  ordered_t key;  // The digits that are known.
  uint rank;      // Among the keys that start so.
  uint equals;    // How many do.
} Found;

INLINE ordered_t key_at(Row row, uint position) {
  return ordered_bits(row.items[position], row.flip) ^ row.reverse;
}

// Neighbouring work-items count in different ones of the COPIES of the histogram.
INLINE void count_key(ordered_t leading, ordered_t prefix, local uint* counts) {
  const ordered_t digit = leading - prefix * DIGITS;
#if GROUP == 1
  if (digit < DIGITS) ++counts[digit];
#else
  if (digit < DIGITS) atomic_inc(&counts[(uint)digit * COPIES + get_local_id(0) % COPIES]);
#endif
}

// Counts the digits at `shift` of the keys that start with `prefix`.
INLINE void count_next_digits(Row row, ordered_t prefix, uint shift, local uint* counts) {
  for (uint at = get_local_id(0); at < DIGITS * COPIES; at += GROUP) counts[at] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint first = get_local_id(0); first < row.length; first += AT_ONCE * GROUP) {
    // All loads come before the first use, so that they are in flight together.
    ordered_t keys[AT_ONCE];
    UNROLLED for (int step = 0; step < AT_ONCE; ++step) keys[step] =
        key_at(row, min(first + step * GROUP, row.length - 1));
    UNROLLED for (int step = 0; step < AT_ONCE; ++step) {
      if (first + step * GROUP < row.length) count_key(keys[step] >> shift, prefix, counts);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Each digit starts at another copy, which avoids bank conflicts.
INLINE uint count_of(local const uint* counts, uint digit) {
  uint count = 0;
  for (uint copy = 0; copy < COPIES && digit < DIGITS; ++copy)
    count += counts[digit * COPIES + (copy + digit) % COPIES];
  return count;
}

INLINE Found find_rank(Row row, uint rank, local uint* counts, local Aggregate* temp, local Found* shared) {
  Found found = {0, rank, row.length};
  const uint own = get_local_id(0) * OWN_DIGITS;
  UNROLLED_BY(1) for (int shift = RAW_BITS - 8; shift >= 0; shift -= 8) {
    count_next_digits(row, found.key, shift, counts);
    Aggregate total = empty_aggregate();
    for (uint digit = own; digit < own + OWN_DIGITS; ++digit) total.x += count_of(counts, digit);
    uint before = exclusive_scan_group(total, &total, temp).x;
    for (uint digit = own; digit < own + OWN_DIGITS; ++digit) {
      const Found next = {found.key * DIGITS + digit, found.rank - before, count_of(counts, digit)};
      if (before <= found.rank && next.rank < next.equals) *shared = next;
      before += next.equals;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    found = *shared;
  }
  return found;
}

// Of equal keys, the first go to the front of a stable sort and the last to its back.
INLINE void store_end(Row row, Found found, global uint* positions, local Aggregate* temp) {
  const uint taken = found.rank + 1;
  const uint passed = row.reverse != 0 ? found.equals - taken : 0;
  Aggregate earlier = empty_aggregate();
  for (uint start = 0; start < row.length; start += MARKED * GROUP) {
    const uint first = start + get_local_id(0) * MARKED;
    // These have a bit for each of the work-item's keys that is before the found one, or equal to it.
    Aggregate marks = empty_aggregate();
    UNROLLED for (int step = 0; step < MARKED; ++step) {
      const ordered_t key = key_at(row, min(first + step, row.length - 1));
      marks |= (uint2)(key < found.key, key == found.key) << step;
    }
    marks &= (1U << min(sub_sat(row.length, first), (uint)MARKED)) - 1;
    Aggregate total;
    Aggregate before = earlier + exclusive_scan_group(popcount(marks), &total, temp);
    for (uint step = 0; (marks.x | marks.y) >> step != 0; ++step) {
      const Aggregate mark = marks >> step & 1;
      if (mark.x != 0 || (mark.y != 0 && before.y - passed < taken))
        positions[before.x + clamp(before.y, passed, passed + taken) - passed] = first + step;
      before += mark;
    }
    earlier += total;
  }
}

// Each row has `count` ranks among the eight, and as many groups.
KERNEL void select_in_rows(uint first_group, global const raw_t* items, uint length, ordered_t flip,
                           uint from_back, uint count, uint4 first_ranks, uint4 later_ranks,
                           global void* results) {
  local uint counts[DIGITS * COPIES];
  local Aggregate temp[GROUP];
  local Found shared;
  const uint group = first_group + get_group_id(0);
  const uint rank = shuffle2(first_ranks, later_ranks, (uint2)(group % count)).x;
  const Row row = {items + group / count * length, length, flip, from_back ? (raw_t) ~(ordered_t)0 : 0};
  const Found found = find_rank(row, rank, counts, temp, &shared);
#if TAKES_END
  store_end(row, found, (global uint*)results + group * (rank + 1), temp);
#else
  if (get_local_id(0) == 0) ((global raw_t*)results)[group] = raw_bits(found.key, flip);
#endif
}
