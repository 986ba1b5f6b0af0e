// Rows and segments are sorted in pieces of up to `size` keys. Either three lists describe each piece, or all
// rows have the same length.

#define PIECE_PARAMETERS                                                                          \
  uint pieces, uint size, uint row_length, global const uint *starts, global const uint *lengths, \
      global const uint *offsets
#define PIECE_NUMBERED(number) piece_numbered(number, pieces, size, row_length, starts, lengths, offsets)

typedef struct {
  uint start, length;  // Of its row or segment.
  uint offset, count;  // Within that.
} Piece;

INLINE Piece piece_numbered(uint number, PIECE_PARAMETERS) {
  Piece piece = {0, 0, 0, 0};
  if (number >= pieces) return piece;
  if (starts) {
    piece.start = starts[number];
    piece.length = lengths[number];
    IF_GIVEN(offsets) piece.offset = offsets[number];
  } else {
    const uint per_row = (row_length + size - 1) / size;
    piece.start = number / per_row * row_length;
    piece.length = row_length;
    piece.offset = number % per_row * size;
  }
  piece.count = min(size, piece.length - piece.offset);
  return piece;
}

#define EACH_ITEM UNROLLED for (uint item = 0; item < ITEMS; ++item)
// A gap after each work-item's run keeps them off each other's banks.
#define SPACED(place) ((place) + (place) / ITEMS)
