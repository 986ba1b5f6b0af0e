// Fills and checks the two margins of up to four arrays, each of MARGIN bytes. A work-item takes 8 of them,
// of the array that its second axis counts.

#define ARRAY(n) global uchar *parent##n, ulong bytes##n, uint pattern##n
#define OWN(name)                                                     \
  (get_global_id(1) < 2 ? (get_global_id(1) == 0 ? name##0 : name##1) \
                        : (get_global_id(1) == 2 ? name##2 : name##3))

// Bytes from 0x90 to 0xAF make tiny floats, which any sum changes. Each array has its own pattern, so that a
// copy from one margin to another shows too.
uchar8 expected(uint place, uint pattern) {
  const ulong mixed = upsample(pattern, place) * 0x9E3779B97F4A7C15UL;
  const ulong bits = (mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15UL;
  return as_uchar8(((bits ^ bits >> 29) & 0x1F1F1F1F1F1F1F1FUL) + 0x9090909090909090UL);
}

// The places count through the first margin and then through the second.
ulong address_of(uint place, ulong bytes) { return place < MARGIN ? place : place + bytes; }

kernel void fill_margins(ARRAY(0), ARRAY(1), ARRAY(2), ARRAY(3)) {
  const uint first = get_global_id(0) * 8;
  vstore8(expected(first, OWN(pattern)), 0, OWN(parent) + address_of(first, OWN(bytes)));
}

// Keeps the least of: the array's number, then a changed byte's distance from it, then 1 if that lies before
// it.
kernel void check_margins(ARRAY(0), ARRAY(1), ARRAY(2), ARRAY(3), uint first_number, global uint* found) {
  const uint number = first_number + get_global_id(1);
  const uint first = get_global_id(0) * 8;
  const uchar8 changes =
      vload8(0, OWN(parent) + address_of(first, OWN(bytes))) ^ expected(first, OWN(pattern));
  if (as_ulong(changes) == 0) return;
  uchar changed[8];
  vstore8(changes, 0, changed);
  for (uint place = first; place < first + 8; ++place) {
    const uint distance = place < MARGIN ? MARGIN - 1 - place : place - MARGIN;
    if (changed[place - first] != 0) atomic_min(found, (number * MARGIN + distance) * 2 + (place < MARGIN));
  }
}
