// The frame of a device-wide scan over packs. A group takes a span of them, a batch at a time: STEPS packs
// for each work-item, with neighbours on neighbouring packs.
//
// A span learns what precedes it from a `board` in one of two ways. Portably, a first launch only leaves each
// span's total there. With LOOKS_BACK there is one launch, a span is one batch, and it waits for earlier
// groups to post theirs; that needs a device on which a group that has started keeps running.

#include "lib/collectives.cl"
#include "lib/packs.cl"

#define BATCH (GROUP * STEPS)
#define EACH_STEP UNROLLED for (uint step = 0; step < STEPS; ++step)
// A gap after every 32 runs keeps both ways of walking them off each other's banks.
#define SPACED(place) ((place) + (place) / 32)

typedef struct {
  Run packs[SPACED(BATCH)];
  Run members[GROUP];
  uint ticket;
} Room;

INLINE uint pack_at(uint first, uint step) { return first + step * GROUP + get_local_id(0); }

INLINE bool is_whole_batch(const Operands* operands, uint first, uint end) {
  return first + BATCH <= min(end, whole_packs(operands));
}

// Items past the end repeat earlier ones, with a key of 0.
INLINE void load_batch(const Operands* operands, uint first, uint end, Item items[STEPS][LANES]) {
  if (is_whole_batch(operands, first, end)) {
    EACH_STEP load_whole_pack(operands, locate(operands, 0, pack_at(first, step)), items[step]);
    return;
  }
  EACH_STEP {
    const Place place = locate(operands, 0, min(pack_at(first, step), end - 1));
    load_pack(operands, place, items[step]);
    EACH_LANE if (pack_at(first, step) >= end || lane >= lanes_at(operands, place)) items[step][lane].key = 0;
  }
}

// Returns the join of the batch's runs. Until the next call, run_before() gives that of those before a pack.
INLINE Run scan_batch(Run* runs, local Room* room) {
  const uint self = get_local_id(0);
#if GROUP > 1
  EACH_STEP room->packs[SPACED(step * GROUP + self)] = runs[step];
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_STEP runs[step] = room->packs[SPACED(self * STEPS + step)];
#endif
  Run total = no_run();
  EACH_STEP total = join(total, runs[step]);
  Run before = scan_group(total, &total, room->members);
  EACH_STEP {
    room->packs[SPACED(self * STEPS + step)] = before;
    before = join(before, runs[step]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return total;
}

INLINE Run run_before(local const Room* room, uint step) {
  return room->packs[SPACED(step * GROUP + get_local_id(0))];
}

#if LOOKS_BACK

// Each word of a run travels with a flag of its own, so no fence is needed. The board starts as zeros.
INLINE void post_run(global ulong* board, uint span, Run run) {
  RunWords both;
  both.run = run;
  if (get_local_id(0) == 0)
    EACH_WORD post(board + 1 + span * RUN_WORDS + word, upsample(1u, both.words[word]));
}

INLINE Run await_run(global ulong* board, uint span) {
  RunWords both;
  // Looking too early only gets in the way of the groups that still have to post.
  pause_for(LOOK_BACK_NS);
  EACH_WORD {
    ulong message;
    while ((message = peek(board + 1 + span * RUN_WORDS + word)) == 0) pause_for(LOOK_BACK_NS / 4);
    both.words[word] = (uint)message;
  }
  return both.run;
}

// Every GROUP-th span is an anchor, which posts the join of everything up to its end. The others post only
// their own total. Which runs are joined thus never depends on timing, and floats repeat.
INLINE void announce(global ulong* board, uint span, Run total) {
  if (span % GROUP != 0) post_run(board, span, total);
}

// Returns what precedes the span, where `start` precedes the first.
INLINE Run look_back(global ulong* board, uint span, Run start, Run total, local Room* room) {
  const uint other = span == 0 ? 0 : (span - 1) / GROUP * GROUP + get_local_id(0);
  Run before = no_run();
  if (other < span) before = await_run(board, other);
  scan_group(before, &before, room->members);
  if (span == 0) before = start;
  if (span % GROUP == 0) post_run(board, span, join(before, total));
  return before;
}

#else

// The join of the first `count` totals on the board, which may be null.
INLINE Run join_totals(global const ulong* board, uint count, local Room* room) {
  const uint share = (count + GROUP - 1) / GROUP;
  Run own = no_run();
  IF_GIVEN(board) {
    for (uint span = get_local_id(0) * share; span < min((uint)(get_local_id(0) + 1) * share, count); ++span)
      own = join(own, ((global const Run*)board)[span]);
  }
  scan_group(own, &own, room->members);
  return own;
}

#endif
