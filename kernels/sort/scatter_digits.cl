// One pass of a radix sort, in the manner of Onesweep (Adinets and Merrill, 2022): it scatters the keys,
// stably, into the order of the digit at the bit `shift`. A group ranks a batch of ITEMS keys for each
// work-item, orders it in local memory, and writes each digit's keys as a contiguous run. A warp here is 32
// neighbouring work-items, whether or not they form a sub-group.
//
// `starts` holds where each digit's keys start: for each span or, with LOOKS_BACK, for all the keys. A span
// is then one batch, and learns from `span_status` how many keys of each digit the earlier spans have. With
// HAS_PAYLOAD, a payload_t moves with each key, and a null `payload` stands for the keys' positions.

typedef uint Aggregate;
INLINE Aggregate empty_aggregate(void) { return 0; }
INLINE Aggregate join(Aggregate earlier, Aggregate later) { return earlier + later; }

#include "lib/collectives.cl"
#include "sort/order.cl"

#define BATCH (GROUP * ITEMS)
#define WARP_SIZE 32
#define WARPS (GROUP / WARP_SIZE)
#define EACH_ITEM UNROLLED for (uint item = 0; item < ITEMS; ++item)
// A work-item owns this many neighbouring digits. In a group larger than DIGITS, the later ones own none.
#define OWN_DIGITS (GROUP < DIGITS ? DIGITS / GROUP : 1)
#define EACH_OWN_DIGIT                                                                \
  UNROLLED for (uint own = 0, digit = get_local_id(0) * OWN_DIGITS; own < OWN_DIGITS; \
                ++own, ++digit) if (digit < DIGITS)

typedef struct {
  union {
    raw_t keys[BATCH];
    payload_t payload[BATCH];
    Aggregate scan[GROUP];
  } stage;
  uint offsets[WARPS][DIGITS];  // It holds a warp's count of a digit, then its next index in the stage.
  uint global_offsets[DIGITS];  // These turn an index in the stage into one in the result.
#if SUB_GROUP < WARP_SIZE
  uint match_masks[WARPS][DIGITS];
#endif
  uint group_id;
} TempStorage;

// Stores a number of `bits` bits for each item, several in a word, so that a larger batch fits the registers.
// Items have to be set in rising order.
INLINE void set_bit_field(uint* words, uint bits, uint item, uint number) {
  const uint word = item * bits / 32, at = item * bits % 32;
  words[word] = opaque(at > 0 ? words[word] | number << at : number);
}

INLINE uint get_bit_field(const uint* words, uint bits, uint item) {
  return (words[item * bits / 32] >> item * bits % 32) % (1u << bits);
}

// Returns the index in the batch of a work-item's key. A warp's keys are contiguous, and its work-items take
// them in turn.
INLINE uint warp_striped_index(uint item) {
  return (get_local_id(0) / WARP_SIZE * ITEMS + item) * WARP_SIZE + get_local_id(0) % WARP_SIZE;
}

// Returns the key's index in the stage. A warp's work-items with the same digit keep their order.
INLINE uint rank_key(local TempStorage* temp, uint digit) {
  const uint id_in_warp = get_local_id(0) % WARP_SIZE;
  local uint* offset = &temp->offsets[get_local_id(0) / WARP_SIZE][digit];
#if SUB_GROUP == WARP_SIZE
  // A ballot for each bit finds the peers with the same digit, and the last of them reserves space for all.
  uint peers = UINT_MAX;
  UNROLLED for (uint bit = 1; bit < DIGITS; bit *= 2) peers &= match_flag(digit & bit);
  const uint leader = 31 - clz(peers);
  const uint before = popcount(peers & ~(UINT_MAX << id_in_warp));
  uint start = 0;
  if (id_in_warp == leader) start = atomic_add(offset, before + 1);
  return shuffle_word(start, leader) + before;
#else
  // Without ballots, the peers with the same digit find each other through a mask in local memory.
  local uint* match_masks = &temp->match_masks[get_local_id(0) / WARP_SIZE][digit];
  atomic_or(match_masks, 1u << id_in_warp);
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint peers = *match_masks;
  const uint index = *offset + popcount(peers & ~(UINT_MAX << id_in_warp));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id_in_warp == 31 - clz(peers)) *offset = index + 1, *match_masks = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  return index;
#endif
}

#if LOOKS_BACK
// A status word is 0 until it holds one of these flags, with a digit's count in one span (the partial
// aggregate) or in all the spans up to and including it (the inclusive prefix).
#define PARTIAL_AGGREGATE (1u << 30)
#define INCLUSIVE_PREFIX (1u << 31)

INLINE global uint* status_of(global uint* span_status, uint span, uint digit) {
  return span_status + (span + 1) * DIGITS + digit;
}

// Returns the digit's count in all the earlier spans. It polls one span at a time, since reading several at
// once costs more in traffic than it saves in waiting.
INLINE uint look_back(global uint* span_status, uint span, uint digit) {
  uint count = 0;
  for (int earlier = span - 1; earlier >= 0; --earlier) {
    uint status = poll_uint(status_of(span_status, earlier, digit));
    while (status == 0) status = poll_uint(status_of(span_status, earlier, digit));
    count += status % PARTIAL_AGGREGATE;
    if (status >= INCLUSIVE_PREFIX) break;
  }
  return count;
}
#endif

// Turns the warps' digit counts into offsets in the stage. For each digit that the work-item owns, it gives
// the batch's count, which LOOKS_BACK also publishes, and where those keys start in the stage.
INLINE void scan_digit_counts(local TempStorage* temp, global uint* span_status, uint span, uint* counts,
                              uint* stage_starts) {
  uint total = 0;
  EACH_OWN_DIGIT {
    counts[own] = 0;
    UNROLLED for (uint warp = 0; warp < WARPS; ++warp) counts[own] += temp->offsets[warp][digit];
    total += counts[own];
#if LOOKS_BACK
    publish_uint(status_of(span_status, span, digit),
                 counts[own] | (span == 0 ? INCLUSIVE_PREFIX : PARTIAL_AGGREGATE));
#endif
  }
  uint index = exclusive_scan_group(total, &total, temp->stage.scan);
  EACH_OWN_DIGIT {
    stage_starts[own] = index;
    UNROLLED for (uint warp = 0; warp < WARPS; ++warp) {
      const uint count = temp->offsets[warp][digit];
      temp->offsets[warp][digit] = index;
      index += count;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

KERNEL void scatter_digits(uint first_group, uint size, uint span_size, uint shift, uint columns,
                           ordered_t flip, global const uint* starts, global uint* span_status,
                           global const raw_t* restrict keys, global raw_t* restrict scattered_keys,
                           global const payload_t* restrict payload,
                           global payload_t* restrict scattered_payload) {
  local TempStorage temp;
  const uint local_id = get_local_id(0);
  const uint span = ordered_group_id(first_group, span_status, &temp.group_id);
  uint targets[OWN_DIGITS];
  EACH_OWN_DIGIT targets[own] = starts[LOOKS_BACK ? shift / 8 * DIGITS + digit : digit * columns + span];

  for (uint first = span * span_size; first < min((span + 1) * span_size, size); first += BATCH) {
    // The group loads a batch. The padding of the last batch sorts last, and is not written.
    const uint count = min(size - first, (uint)BATCH);
    raw_t own_keys[ITEMS];
    if (count == BATCH) {
      EACH_ITEM own_keys[item] = (keys + first + warp_striped_index(0))[item * WARP_SIZE];
    } else {
      EACH_ITEM own_keys[item] =
          warp_striped_index(item) < count ? keys[first + warp_striped_index(item)] : last_key(flip);
    }

    // Each warp counts its digits, and a scan turns the counts into offsets.
    UNROLLED for (uint digit = local_id % WARP_SIZE; digit < DIGITS; digit += WARP_SIZE) {
      temp.offsets[local_id / WARP_SIZE][digit] = 0;
#if SUB_GROUP < WARP_SIZE
      temp.match_masks[local_id / WARP_SIZE][digit] = 0;
#endif
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM atomic_inc(&temp.offsets[local_id / WARP_SIZE][digit_of(own_keys[item], flip, shift)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint counts[OWN_DIGITS], stage_starts[OWN_DIGITS];
    scan_digit_counts(&temp, span_status, span, counts, stage_starts);

    // Ranking puts the keys into the stage in the order of their digits.
    uint indexes[(ITEMS + 1) / 2];
    EACH_ITEM {
      const uint index = rank_key(&temp, digit_of(own_keys[item], flip, shift));
      temp.stage.keys[index] = own_keys[item];
      if (HAS_PAYLOAD) set_bit_field(indexes, 16, item, index);
    }

    // The payload is loaded now, so that it is in flight during the look-back.
    payload_t own_payload[ITEMS];
    if (HAS_PAYLOAD && payload && count == BATCH) {
      EACH_ITEM own_payload[item] = (payload + first + warp_striped_index(0))[item * WARP_SIZE];
    } else if (HAS_PAYLOAD) {
      EACH_ITEM {
        const uint position = first + min(warp_striped_index(item), count - 1);
        own_payload[item] = payload ? payload[position] : position;
      }
    }

    EACH_OWN_DIGIT {
#if LOOKS_BACK
      const uint before = look_back(span_status, span, digit);
      if (span > 0)
        publish_uint(status_of(span_status, span, digit), (before + counts[own]) | INCLUSIVE_PREFIX);
      targets[own] += before;
#endif
      temp.global_offsets[digit] = targets[own] - stage_starts[own];
      targets[own] += counts[own];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Neighbouring work-items write neighbouring keys of the stage, so that the stores coalesce.
    uint digits[(ITEMS + 3) / 4];
    EACH_ITEM {
      const uint index = item * GROUP + local_id;
      const raw_t key = temp.stage.keys[index];
      const uint digit = digit_of(key, flip, shift);
      if (HAS_PAYLOAD) set_bit_field(digits, 8, item, digit);
      if (index < count) scattered_keys[temp.global_offsets[digit] + index] = key;
    }

#if HAS_PAYLOAD
    // The payload takes the same way through the stage.
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM temp.stage.payload[get_bit_field(indexes, 16, item)] = own_payload[item];
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_ITEM {
      const uint index = item * GROUP + local_id;
      if (index < count)
        scattered_payload[temp.global_offsets[get_bit_field(digits, 8, item)] + index] =
            temp.stage.payload[index];
    }
#endif
    if (LOOKS_BACK) return;
  }
}
