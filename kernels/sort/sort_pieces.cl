// Sorts each piece with a bitonic network. A team of work-items holds it in registers, ITEMS keys each, and
// trades them by shuffles within a sub-group and through local memory beyond.
//
// A network is not stable, so where equal keys can be told apart they are INDEXED by their positions.

#include "sort/order.cl"
#include "sort/pieces.cl"

#if !INDEXED
typedef ordered_t Run;
INLINE Run entry_of(ordered_t rank, uint position) { return rank; }
#elif RAW_BYTES <= 4
typedef ulong Run;
INLINE Run entry_of(ordered_t rank, uint position) { return upsample(rank, position); }
INLINE uint position_in(Run entry) { return (uint)entry; }
#else
typedef ulong2 Run;
INLINE Run entry_of(ordered_t rank, uint position) { return (ulong2)(rank, position); }
INLINE uint position_in(Run entry) { return (uint)entry.y; }
#endif

INLINE Run pick(Run a, Run b, bool lower) {
#if INDEXED && RAW_BYTES > 4
  return ((a.x < b.x) | ((a.x == b.x) & ((uint)a.y < (uint)b.y))) == lower ? a : b;
#elif INDEXED || RAW_BYTES > 4
  return (a < b) == lower ? a : b;
#else
  return lower ? min(a, b) : max(a, b);
#endif
}

#include "lib/shuffle.cl"

// Orders each entry with that at its place ^ mask.
INLINE void order_pairs(Run* own, uint mask) {
  EACH_ITEM {
    if ((item ^ mask) < item) continue;
    const Run a = own[item], b = own[item ^ mask];
    own[item] = pick(a, b, true);
    own[item ^ mask] = pick(a, b, false);
  }
}

// Sorts each bitonic run of `width` entries.
INLINE void settle_runs(Run* own, uint width) {
  UNROLLED for (uint reach = ITEMS / 2; reach > 0; reach /= 2) {
    if (reach < width) order_pairs(own, reach);
  }
}

// Orders the entries with those of the work-item at its id ^ mask, taken backwards if `mirrors`.
INLINE void trade(Run* own, uint mask, bool mirrors, local Run* room) {
  const uint self = get_local_id(0);
  const bool lower = (self ^ mask) > self;
#if SUB_GROUP > 1
  if (mask < SUB_GROUP) {
    UNROLLED for (uint item = 0; item < ITEMS / 2; ++item) {
      const Run front = shuffled(own[item], self ^ mask);
      const Run back = shuffled(own[ITEMS - 1 - item], self ^ mask);
      own[item] = pick(own[item], mirrors ? back : front, lower);
      own[ITEMS - 1 - item] = pick(own[ITEMS - 1 - item], mirrors ? front : back, lower);
    }
    return;
  }
#endif
  EACH_ITEM room[item * GROUP + self] = own[item];
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_ITEM own[item] =
      pick(own[item], room[(mirrors ? ITEMS - 1 - item : item) * GROUP + (self ^ mask)], lower);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// `positions` may be null. They count from the start of the row or segment.
KERNEL void sort_pieces(uint first_group, PIECE_PARAMETERS, ordered_t flip, global const raw_t* restrict keys,
                        global raw_t* restrict sorted, global uint* restrict positions) {
  local Run room[SPACED(GROUP * ITEMS)];
  const uint team = size / ITEMS;
  const uint self = get_local_id(0);
  const uint member = self & (team - 1);
  const Piece piece = PIECE_NUMBERED((first_group + get_group_id(0)) * (GROUP / team) + self / team);
  keys += piece.start;

  Run own[ITEMS];
  EACH_ITEM {
    const uint place = item * team + member;
    own[item] =
        entry_of(ordered_bits(place < piece.count ? keys[piece.offset + place] : last_key(flip), flip),
                 piece.offset + place);
  }
  UNROLLED for (uint width = 2; width <= ITEMS; width *= 2) {
    order_pairs(own, width - 1);
    settle_runs(own, width / 2);
  }
#if GROUP > 1
  UNROLLED_BY(1) for (uint members = 2; members <= team; members *= 2) {
    trade(own, members - 1, true, room);
    UNROLLED_BY(1) for (uint reach = members / 4; reach > 0; reach /= 2) trade(own, reach, false, room);
    settle_runs(own, ITEMS);
  }
#endif

  // Through local memory, neighbours write neighbouring keys.
  EACH_ITEM room[self * (ITEMS + 1) + item] = own[item];
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED_BY(4) for (uint place = member; place < piece.count; place += team) {
    const Run entry = room[SPACED((self - member) * ITEMS + place)];
    const uint target = piece.start + piece.offset + place;
#if INDEXED
    sorted[target] = keys[position_in(entry)];
    if (positions) positions[target] = position_in(entry);
#else
    sorted[target] = entry ^ flip;
#endif
  }
}
