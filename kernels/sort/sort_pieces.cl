// Sorts each piece (see sort/pieces.cl) with a bitonic network. Several work-items hold a piece in registers,
// ITEMS keys each. They exchange keys by shuffles within a sub-group, and through local memory beyond one.
//
// The network sorts entries, which are the keys' order-preserving bits. It is not stable, so where equal keys
// can be told apart the host defines INDEXED, and an entry also holds its key's position.

#include "sort/order.cl"
#include "sort/pieces.cl"

#if !INDEXED
typedef ordered_t Entry;
INLINE Entry make_entry(ordered_t ordered, uint position) { return ordered; }
#elif RAW_BYTES <= 4
typedef ulong Entry;
INLINE Entry make_entry(ordered_t ordered, uint position) { return upsample(ordered, position); }
INLINE uint position_of(Entry entry) { return (uint)entry; }
#else
typedef ulong2 Entry;
INLINE Entry make_entry(ordered_t ordered, uint position) { return (ulong2)(ordered, position); }
INLINE uint position_of(Entry entry) { return (uint)entry.y; }
#endif

INLINE Entry min_or_max(Entry a, Entry b, bool lower) {
#if INDEXED && RAW_BYTES > 4
  return ((a.x < b.x) | ((a.x == b.x) & ((uint)a.y < (uint)b.y))) == lower ? a : b;
#elif INDEXED || RAW_BYTES > 4
  return (a < b) == lower ? a : b;
#else
  return lower ? min(a, b) : max(a, b);
#endif
}

typedef Entry ShuffleValue;
#include "lib/shuffle.cl"

// Orders each of a work-item's entries with the one at its index ^ mask.
INLINE void compare_exchange(Entry* entries, uint mask) {
  EACH_ITEM {
    if ((item ^ mask) < item) continue;
    const Entry a = entries[item], b = entries[item ^ mask];
    entries[item] = min_or_max(a, b, true);
    entries[item ^ mask] = min_or_max(a, b, false);
  }
}

// Sorts each bitonic run of `width` entries.
INLINE void bitonic_merge(Entry* entries, uint width) {
  UNROLLED for (uint stride = ITEMS / 2; stride > 0; stride /= 2) {
    if (stride < width) compare_exchange(entries, stride);
  }
}

// Orders the entries with those of the work-item at local id ^ mask, which are taken backwards if `mirrors`.
INLINE void compare_exchange_across(Entry* entries, uint mask, bool mirrors, local Entry* temp) {
  const uint local_id = get_local_id(0);
  const bool lower = (local_id ^ mask) > local_id;
#if SUB_GROUP > 1
  if (mask < SUB_GROUP) {
    UNROLLED for (uint item = 0; item < ITEMS / 2; ++item) {
      const Entry front = shuffle_value(entries[item], local_id ^ mask);
      const Entry back = shuffle_value(entries[ITEMS - 1 - item], local_id ^ mask);
      entries[item] = min_or_max(entries[item], mirrors ? back : front, lower);
      entries[ITEMS - 1 - item] = min_or_max(entries[ITEMS - 1 - item], mirrors ? front : back, lower);
    }
    return;
  }
#endif
  EACH_ITEM temp[item * GROUP + local_id] = entries[item];
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ITEM entries[item] =
      min_or_max(entries[item], temp[(mirrors ? ITEMS - 1 - item : item) * GROUP + (local_id ^ mask)], lower);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// `positions` may be null. It gets each key's former position, counted from the start of the row or segment.
KERNEL void sort_pieces(uint first_group, PIECE_PARAMETERS, ordered_t flip, global const raw_t* restrict keys,
                        global raw_t* restrict sorted, global uint* restrict positions) {
  local Entry temp[PADDED(GROUP * ITEMS)];
  const uint work_items_per_piece = size / ITEMS;
  const uint local_id = get_local_id(0);
  const uint worker = local_id & (work_items_per_piece - 1);
  const Piece piece = FIND_PIECE((first_group + get_group_id(0)) * (GROUP / work_items_per_piece) +
                                 local_id / work_items_per_piece);
  keys += piece.start;

  // Each work-item loads its keys, padded to a full piece, and sorts them in its registers.
  Entry entries[ITEMS];
  EACH_ITEM {
    const uint index = item * work_items_per_piece + worker;
    entries[item] =
        make_entry(ordered_bits(index < piece.count ? keys[piece.offset + index] : last_key(flip), flip),
                   piece.offset + index);
  }
  UNROLLED for (uint width = 2; width <= ITEMS; width *= 2) {
    compare_exchange(entries, width - 1);
    bitonic_merge(entries, width / 2);
  }
#if GROUP > 1
  // Each round merges the sorted runs of twice as many work-items.
  UNROLLED_BY(1) for (uint workers = 2; workers <= work_items_per_piece; workers *= 2) {
    compare_exchange_across(entries, workers - 1, true, temp);
    UNROLLED_BY(1)
    for (uint stride = workers / 4; stride > 0; stride /= 2)
      compare_exchange_across(entries, stride, false, temp);
    bitonic_merge(entries, ITEMS);
  }
#endif

  // The entries go from blocked to striped order through local memory, so that the stores coalesce.
  EACH_ITEM temp[local_id * (ITEMS + 1) + item] = entries[item];
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED_BY(4) for (uint index = worker; index < piece.count; index += work_items_per_piece) {
    const Entry entry = temp[PADDED((local_id - worker) * ITEMS + index)];
    const uint target = piece.start + piece.offset + index;
#if INDEXED
    sorted[target] = keys[position_of(entry)];
    if (positions) positions[target] = position_of(entry);
#else
    sorted[target] = entry ^ flip;
#endif
  }
}
