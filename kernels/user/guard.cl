// Fills and checks the two margins of an array, each of MARGIN bytes. A work-item takes RUN of them.

// Bytes from 0x90 to 0xAF make tiny floats, which any sum changes. Each array has its own pattern, so that a
// copy from one margin to another shows too.
uchar expected(uint place, uint pattern) {
  const uint mixed = (place + pattern * 0x3779B1u) * 0x9E3779B1u;
  return 0x90 + ((mixed ^ mixed >> 15) * 0x85EBCA6Bu >> 27);
}

// The places count through the first margin and then through the second.
ulong address_of(uint place, ulong bytes) { return place < MARGIN ? place : place + bytes; }

kernel void fill_margins(global uchar* parent, ulong bytes, uint pattern) {
  const uint first = get_global_id(0) * RUN;
  for (uint place = first; place < first + RUN; ++place)
    parent[address_of(place, bytes)] = expected(place, pattern);
}

// Keeps the least of: the array's number, then a changed byte's distance from it, then 1 if that lies before
// it.
kernel void check_margins(global const uchar* parent, ulong bytes, uint pattern, uint number,
                          global uint* found) {
  const uint first = get_global_id(0) * RUN;
  for (uint place = first; place < first + RUN; ++place) {
    if (parent[address_of(place, bytes)] == expected(place, pattern)) continue;
    const uint distance = place < MARGIN ? MARGIN - 1 - place : place - MARGIN;
    atomic_min(found, (number * MARGIN + distance) * 2 + (place < MARGIN));
  }
}
