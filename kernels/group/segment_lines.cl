// Reduces the segments of a line, a span for each group. By its length, a piece goes to one work-item, a team
// or the whole group.

typedef State Run;
#define no_run identity
#define join merge

#include "group/segments.cl"
#include "lib/collectives.cl"
#include "lib/packs.cl"

#define TEAM (GROUP < 32 ? GROUP : 32)
#define LONGEST_ALONE 32
#define LONGEST_IN_TEAM 8192

// One member's part of the piece. Packs lie where they do in the tile, so those at the ends are masked.
INLINE State fold_piece(const Operands* operands, Piece piece, uint member, uint size) {
  const uint end = min((piece.end + LANES - 1) / LANES, operands->width / LANES);
  State total = identity();
  for (uint first = piece.begin / LANES + member; first < end; first += UNROLL * size) {
    Item items[UNROLL][LANES];
    UNROLLED for (int step = 0; step < UNROLL; ++step)
        load_whole_pack(operands, locate(operands, 0, min(first + step * size, end - 1)), items[step]);
    const uint inside = min(piece.end, end * LANES) - piece.begin;
    State batch = identity();
    UNROLLED for (int step = 0; step < UNROLL; ++step) {
      EACH_LANE if ((first + step * size) * LANES + lane - piece.begin < inside) batch =
          add(batch, items[step][lane].value, 0);
    }
    total = merge(total, batch);
  }
  // The items after the tile's last whole pack.
  for (uint item = max(piece.begin, end * LANES) + member; item < piece.end; item += size)
    total = add(total, load_item(operands, locate(operands, 0, item / LANES), item % LANES).value, 0);
  return total;
}

INLINE void fold_in_teams(const Operands* operands, const Segments* all, Span span, local const Piece* pieces,
                          uint count, uint size, local Run* room) {
  const uint member = get_local_id(0) % size;
  for (uint first = 0; first < count; first += GROUP / size) {
    const uint own = first + get_local_id(0) / size;
    State state = identity();
    if (own < count) state = fold_piece(operands, pieces[own], member, size);
    state = join_team(state, size, room);
    if (own < count && member == 0) deliver(all, span, pieces[own].segment, 0, state);
  }
}

KERNEL void segment_lines(uint first_group, SEGMENT_PARAMETERS, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const Segments all = {SEGMENT_ARGUMENTS};
  const uint self = get_local_id(0);
  const Span span = span_numbered(&all, first_group + get_group_id(0));
  if (self == 0) open_segments[span.number] = span.open;
  if (self == 0 && span.number == 0) *is_bad = 0;

  // Teams' pieces fill the list from its start, and the group's from its end. Their order changes no result.
  local Piece pieces[GROUP];
  local uint for_teams, for_group;
  local Run room[GROUP];
  const uint end = min(span.open + 1, count);
  for (uint first = span.first; first < end; first += GROUP) {
    if (self == 0) for_teams = for_group = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (first + self < end) {
      const Piece piece = piece_of(&all, span, first + self);
      const uint items = piece.end - piece.begin;
      if (items <= LONGEST_ALONE || GROUP == 1) {
        deliver(&all, span, piece.segment, 0, fold_piece(&operands, piece, 0, 1));
      } else {
        pieces[items <= LONGEST_IN_TEAM ? atomic_inc(&for_teams) : GROUP - 1 - atomic_inc(&for_group)] =
            piece;
      }
    }
#if GROUP > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    fold_in_teams(&operands, &all, span, pieces, for_teams, TEAM, room);
    fold_in_teams(&operands, &all, span, pieces + GROUP - for_group, for_group, GROUP, room);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }
}
