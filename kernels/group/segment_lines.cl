// Reduces the segments of a line with the reducer that precedes this file. A group takes one span (see
// group/segments.cl). By its length, a segment's part in the span goes to one work-item, to a warp of up to
// 32, or to the whole group.

typedef State Aggregate;
#define empty_aggregate identity
#define join merge

#include "group/segments.cl"
#include "lib/collectives.cl"
#include "lib/packs.cl"

#define WARP_SIZE (GROUP < 32 ? GROUP : 32)
#define MAX_SERIAL_ITEMS 32
#define MAX_WARP_ITEMS 8192

// Reduces what falls to one of the `workers` work-items that share a part. Packs lie where they do in the
// tile, so those at the part's ends are masked.
INLINE State fold_part(const Operands* operands, SegmentPart part, uint worker, uint workers) {
  const uint end = min((part.end + LANES - 1) / LANES, operands->width / LANES);
  State total = identity();
  for (uint first = part.begin / LANES + worker; first < end; first += UNROLL * workers) {
    Item items[UNROLL][LANES];
    UNROLLED for (int step = 0; step < UNROLL; ++step)
        load_whole_pack(operands, locate(operands, 0, min(first + step * workers, end - 1)), items[step]);
    const uint inside = min(part.end, end * LANES) - part.begin;
    State batch = identity();
    UNROLLED for (int step = 0; step < UNROLL; ++step) {
      EACH_LANE if ((first + step * workers) * LANES + lane - part.begin < inside) batch =
          add(batch, items[step][lane].value, 0);
    }
    total = merge(total, batch);
  }
  // The items after the tile's last whole pack are loaded one at a time.
  for (uint item = max(part.begin, end * LANES) + worker; item < part.end; item += workers)
    total = add(total, load_item(operands, locate(operands, 0, item / LANES), item % LANES).value, 0);
  return total;
}

// Reduces and stores `count` parts, with `workers` work-items for each. The whole group has to call it.
INLINE void fold_parts(const Operands* operands, const Segments* segments, Span span,
                       local const SegmentPart* parts, uint count, uint workers, local Aggregate* temp) {
  const uint worker = get_local_id(0) % workers;
  for (uint first = 0; first < count; first += GROUP / workers) {
    const uint index = first + get_local_id(0) / workers;
    State state = identity();
    if (index < count) state = fold_part(operands, parts[index], worker, workers);
    state = reduce_across(state, workers, temp);
    if (index < count && worker == 0) store_part(segments, span, parts[index].segment, 0, state);
  }
}

KERNEL void segment_lines(uint first_group, SEGMENT_PARAMETERS, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  const Segments segments = {SEGMENT_ARGUMENTS};
  const uint local_id = get_local_id(0);
  const Span span = find_span(&segments, first_group + get_group_id(0));
  if (local_id == 0) open_segments[span.number] = span.open;
  if (local_id == 0 && span.number == 0) *is_bad = 0;

  // The warps' parts fill the list from its start, and the group's from its end. Their order changes no
  // result.
  local SegmentPart parts[GROUP];
  local uint warp_parts, group_parts;
  local Aggregate temp[GROUP];
  const uint end = min(span.open + 1, count);
  for (uint first = span.first; first < end; first += GROUP) {
    if (local_id == 0) warp_parts = group_parts = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    // Each work-item takes one segment. It reduces a short part serially, and lists a longer one.
    if (first + local_id < end) {
      const SegmentPart part = part_of(&segments, span, first + local_id);
      const uint items = part.end - part.begin;
      if (items <= MAX_SERIAL_ITEMS || GROUP == 1) {
        store_part(&segments, span, part.segment, 0, fold_part(&operands, part, 0, 1));
      } else {
        parts[items <= MAX_WARP_ITEMS ? atomic_inc(&warp_parts) : GROUP - 1 - atomic_inc(&group_parts)] =
            part;
      }
    }
#if GROUP > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    // The warps reduce their listed parts side by side, and then the whole group reduces the longest in turn.
    fold_parts(&operands, &segments, span, parts, warp_parts, WARP_SIZE, temp);
    fold_parts(&operands, &segments, span, parts + GROUP - group_parts, group_parts, GROUP, temp);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }
}
