// Rows and segments are sorted in pieces of up to `size` keys, ITEMS for each work-item. Either `starts`,
// `lengths` and `offsets` describe each piece, or they are null and all rows have `row_length` keys.

#define PIECE_PARAMETERS                                                                          \
  uint pieces, uint size, uint row_length, global const uint *starts, global const uint *lengths, \
      global const uint *offsets
#define FIND_PIECE(number) find_piece(number, pieces, size, row_length, starts, lengths, offsets)

typedef struct {
  uint start, length;  // These locate the whole row or segment.
  uint offset, count;  // These locate the piece within it.
} Piece;

// Returns an empty piece for a number past the last.
INLINE Piece find_piece(uint number, PIECE_PARAMETERS) {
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
// One pad after each work-item's ITEMS keys avoids bank conflicts.
#define PADDED(index) ((index) + (index) / ITEMS)
