// One pass of a radix sort, in the manner of Onesweep (Adinets and Merrill, 2022): moves the keys, stably,
// into the order of one digit. A group ranks a batch, orders it in local memory, and writes it out in runs.
//
// `starts` holds where each digit's keys start: for each span or, with LOOKS_BACK, for all the keys. A span
// is then one batch, and learns from the `board` how many the earlier ones have. A null payload stands for
// the keys' positions.

typedef uint Run;
INLINE Run no_run(void) { return 0; }
INLINE Run join(Run earlier, Run later) { return earlier + later; }

#include "lib/collectives.cl"
#include "sort/order.cl"

#define BATCH (GROUP * ITEMS)
#define TEAM 32
#define TEAMS (GROUP / TEAM)
#define EACH_ITEM UNROLLED for (uint item = 0; item < ITEMS; ++item)
// A work-item looks after so many neighbouring digits, or none if the group is larger than their number.
#define OWN_DIGITS (GROUP < DIGITS ? DIGITS / GROUP : 1)
#define EACH_OWN_DIGIT                                                                \
  UNROLLED for (uint own = 0, digit = get_local_id(0) * OWN_DIGITS; own < OWN_DIGITS; \
                ++own, ++digit) if (digit < DIGITS)

typedef struct {
  union {
    raw_t keys[BATCH];
    payload_t payload[BATCH];
    Run members[GROUP];
  } stage;
  uint next[TEAMS][DIGITS];  // Each team's count of a digit, and then its next place in the stage.
  uint shifts[DIGITS];       // From a place in the stage to that in the result.
#if SUB_GROUP < TEAM
  uint holders[TEAMS][DIGITS];
#endif
  uint ticket;
} Room;

// Keeps a small number for each item, several in a word, so that a larger batch fits the registers.
INLINE void keep(uint* words, uint bits, uint item, uint number) {
  const uint word = item * bits / 32, at = item * bits % 32;
  words[word] = opaque(at > 0 ? words[word] | number << at : number);
}

INLINE uint kept(const uint* words, uint bits, uint item) {
  return (words[item * bits / 32] >> item * bits % 32) % (1u << bits);
}

// A team's keys are neighbours, and its members take them in turn.
INLINE uint place_of(uint item) {
  return (get_local_id(0) / TEAM * ITEMS + item) * TEAM + get_local_id(0) % TEAM;
}

// The key's place in the stage. Members with the same digit keep their order.
INLINE uint claim_place(local Room* room, uint digit) {
  const uint member = get_local_id(0) % TEAM;
  local uint* next = &room->next[get_local_id(0) / TEAM][digit];
#if SUB_GROUP == TEAM
  uint peers = UINT_MAX;
  UNROLLED for (uint bit = 1; bit < DIGITS; bit *= 2) peers &= members_alike(digit & bit);
  const uint leader = 31 - clz(peers);
  const uint before = popcount(peers & ~(UINT_MAX << member));
  uint start = 0;
  if (member == leader) start = atomic_add(next, before + 1);
  return shuffle_word(start, leader) + before;
#else
  local uint* holders = &room->holders[get_local_id(0) / TEAM][digit];
  atomic_or(holders, 1u << member);
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint peers = *holders;
  const uint place = *next + popcount(peers & ~(UINT_MAX << member));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member == 31 - clz(peers)) *next = place + 1, *holders = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  return place;
#endif
}

#if LOOKS_BACK
// A post is 0 until it holds a batch's count of a digit, or the count of all up to that batch.
#define HAS_OWN (1u << 30)
#define HAS_ALL (1u << 31)

INLINE global uint* post_of(global uint* board, uint span, uint digit) {
  return board + (span + 1) * DIGITS + digit;
}

// Reading several posts at once costs more in traffic than it saves in waiting.
INLINE uint count_before(global uint* board, uint span, uint digit) {
  uint count = 0;
  for (int earlier = span - 1; earlier >= 0; --earlier) {
    uint post = peek_word(post_of(board, earlier, digit));
    while (post == 0) post = peek_word(post_of(board, earlier, digit));
    count += post % HAS_OWN;
    if (post >= HAS_ALL) break;
  }
  return count;
}
#endif

// Turns the teams' counts into places. Gives the batch's count of each own digit, and where those start.
INLINE void plan_stage(local Room* room, global uint* board, uint span, uint* counts, uint* firsts) {
  uint total = 0;
  EACH_OWN_DIGIT {
    counts[own] = 0;
    UNROLLED for (uint team = 0; team < TEAMS; ++team) counts[own] += room->next[team][digit];
    total += counts[own];
#if LOOKS_BACK
    post_word(post_of(board, span, digit), counts[own] | (span == 0 ? HAS_ALL : HAS_OWN));
#endif
  }
  uint place = scan_group(total, &total, room->stage.members);
  EACH_OWN_DIGIT {
    firsts[own] = place;
    UNROLLED for (uint team = 0; team < TEAMS; ++team) {
      const uint count = room->next[team][digit];
      room->next[team][digit] = place;
      place += count;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

KERNEL void scatter_digits(uint first_group, uint size, uint share, uint shift, uint columns, ordered_t flip,
                           global const uint* starts, global uint* board, global const raw_t* restrict keys,
                           global raw_t* restrict routed_keys, global const payload_t* restrict payload,
                           global payload_t* restrict routed_payload) {
  local Room room;
  const uint self = get_local_id(0);
  const uint span = start_order(first_group, board, &room.ticket);
  uint targets[OWN_DIGITS];
  EACH_OWN_DIGIT targets[own] = starts[LOOKS_BACK ? shift / 8 * DIGITS + digit : digit * columns + span];

  for (uint first = span * share; first < min((span + 1) * share, size); first += BATCH) {
    // What pads the last batch sorts last, and is not written.
    const uint count = min(size - first, (uint)BATCH);
    raw_t held[ITEMS];
    if (count == BATCH) {
      EACH_ITEM held[item] = (keys + first + place_of(0))[item * TEAM];
    } else {
      EACH_ITEM held[item] = place_of(item) < count ? keys[first + place_of(item)] : last_key(flip);
    }
    UNROLLED for (uint digit = self % TEAM; digit < DIGITS; digit += TEAM) {
      room.next[self / TEAM][digit] = 0;
#if SUB_GROUP < TEAM
      room.holders[self / TEAM][digit] = 0;
#endif
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM atomic_inc(&room.next[self / TEAM][digit_of(held[item], flip, shift)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint counts[OWN_DIGITS], firsts[OWN_DIGITS];
    plan_stage(&room, board, span, counts, firsts);

    uint places[(ITEMS + 1) / 2];
    EACH_ITEM {
      const uint place = claim_place(&room, digit_of(held[item], flip, shift));
      room.stage.keys[place] = held[item];
      if (HAS_PAYLOAD) keep(places, 16, item, place);
    }

    payload_t carried[ITEMS];
    if (HAS_PAYLOAD && payload && count == BATCH) {
      EACH_ITEM carried[item] = (payload + first + place_of(0))[item * TEAM];
    } else if (HAS_PAYLOAD) {
      EACH_ITEM {
        const uint position = first + min(place_of(item), count - 1);
        carried[item] = payload ? payload[position] : position;
      }
    }

    EACH_OWN_DIGIT {
#if LOOKS_BACK
      const uint before = count_before(board, span, digit);
      if (span > 0) post_word(post_of(board, span, digit), (before + counts[own]) | HAS_ALL);
      targets[own] += before;
#endif
      room.shifts[digit] = targets[own] - firsts[own];
      targets[own] += counts[own];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint digits[(ITEMS + 3) / 4];
    EACH_ITEM {
      const uint place = item * GROUP + self;
      const raw_t key = room.stage.keys[place];
      const uint digit = digit_of(key, flip, shift);
      if (HAS_PAYLOAD) keep(digits, 8, item, digit);
      if (place < count) routed_keys[room.shifts[digit] + place] = key;
    }
#if HAS_PAYLOAD
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM room.stage.payload[kept(places, 16, item)] = carried[item];
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM {
      const uint place = item * GROUP + self;
      if (place < count)
        routed_payload[room.shifts[kept(digits, 8, item)] + place] = room.stage.payload[place];
    }
#endif
    if (LOOKS_BACK) return;
  }
}
