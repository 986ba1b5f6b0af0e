// What a group of linalg/multiply.cl reads and writes, with the element-wise code that is fused there.
//
// host/codegen/item_functions.hpp describes left_value() and right_value(), which lead from stored items to
// what is multiplied, and result_value(), which leads from a sum of value_t to what is stored.

typedef left_value_from_t item_t;
typedef left_value_to_t operand_t;
typedef result_value_to_t result_t;

typedef struct {
  int matrix, top, left;
} Tile;

// An operand is seen as positions across by terms, from the tile's first position on.
typedef struct {
  global const item_t* items;
  int across_step, term_step;
  int matrix, first;
  int width, depth;  // These reach to the matrix's edges.
  bool is_left, is_conjugate;
  const Fused* fused;
} Operand;

#define OPERAND(name, is_left, across_step, term_step, first, extent)                                       \
  {                                                                                                         \
    (global const item_t*)name##_items + name##_steps.x + tile.matrix *name##_steps.y + first *across_step, \
        across_step, term_step, tile.matrix, first, extent - first, depth, is_left, name##_is_conjugate,    \
        &fused                                                                                              \
  }

// The position has to be inside the operand.
INLINE operand_t value_of(const Operand* operand, item_t item, int across, int term) {
  return operand->is_left ? left_value(operand->fused, item, operand->matrix, operand->first + across, term)
                          : right_value(operand->fused, item, operand->matrix, term, operand->first + across);
}

typedef struct {
  global result_t* items;
  int row_step, column_step;
  int rows, columns;
  uint update;
  Tile tile;
  const Fused* fused;
} Result;

// Rows and columns count from the tile's corner. Of a symmetric result, only the upper triangle is computed.
INLINE bool is_wanted(const Result* result, int row, int column) {
  row += result->tile.top;
  column += result->tile.left;
  return row < result->rows && column < result->columns && (row <= column || !IS_SYMMETRIC);
}

INLINE global result_t* result_address(const Result* result, int row, int column) {
  return result->items + (result->tile.top + row) * result->row_step +
         (result->tile.left + column) * result->column_step;
}

// Only a result of value_t without fused code can be updated.
INLINE value_t updated(const Result* result, int row, int column, value_t sum) {
  const value_t earlier = *(global const value_t*)result_address(result, row, column);
  return result->update == ADD ? earlier + sum : earlier - sum;
}

INLINE result_t finished(const Result* result, int row, int column, value_t sum) {
  return result_value(result->fused, sum, result->tile.matrix, result->tile.top + row,
                      result->tile.left + column);
}

INLINE void store_result(const Result* result, int row, int column, value_t sum) {
  *result_address(result, row, column) = finished(result, row, column, sum);
  if (IS_SYMMETRIC) {
    const int shift = result->tile.left - result->tile.top;
    *result_address(result, column + shift, row - shift) = finished(result, column + shift, row - shift, sum);
  }
}
