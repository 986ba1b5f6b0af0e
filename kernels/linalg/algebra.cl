// Arithmetic that reads the same for real and complex values, and matrices in a buffer.
// The host defines VALUE, REAL for the type of its parts, and IS_COMPLEX.

#pragma OPENCL FP_CONTRACT ON

typedef REAL real_t;

#define divide_parts JOIN(divide_parts_, VALUE)

#if IS_COMPLEX
#define times(a, b) JOIN(times_, VALUE)(a, b)
#define quotient(a, b) JOIN(divide_, VALUE)(a, b)
INLINE value_t from_real(real_t a) { return (value_t)(a, 0); }
INLINE real_t real_part(value_t a) { return a.x; }
INLINE value_t conjugate(value_t a) { return (value_t)(a.x, -a.y); }
// Within a factor of 1.5 of the absolute value.
INLINE real_t size_of(value_t a) { return fabs(a.x) + fabs(a.y); }
#else
#define times(a, b) ((a) * (b))
#define quotient(a, b) DIVIDE(a, b)
#define from_real(a) (a)
#define real_part(a) (a)
#define conjugate(a) (a)
#define size_of(a) fabs(a)
#endif

typedef struct {
  global value_t* items;
  int row_step, column_step;
  bool is_conjugate;
} Matrix;

// The parameters that Matrix::add_to() fills, and one of their matrices.
#define MATRICES(name) global value_t *name##_items, int4 name##_steps, uint name##_is_conjugate
#define MATRIX(name, number)                                                                      \
  {                                                                                               \
    name##_items + name##_steps.x + (int)(number)*name##_steps.y, name##_steps.z, name##_steps.w, \
        name##_is_conjugate                                                                       \
  }

INLINE global value_t* place_in(Matrix matrix, int row, int column) {
  return matrix.items + row * matrix.row_step + column * matrix.column_step;
}

INLINE Matrix corner_of(Matrix matrix, int row, int column) {
  matrix.items = place_in(matrix, row, column);
  return matrix;
}

INLINE Matrix transposed(Matrix matrix) {
  const Matrix turned = {matrix.items, matrix.column_step, matrix.row_step, matrix.is_conjugate};
  return turned;
}

INLINE value_t item_of(Matrix matrix, int row, int column) {
  const value_t item = *place_in(matrix, row, column);
  return matrix.is_conjugate ? conjugate(item) : item;
}

// Shares out `outer` x `inner` positions, with neighbouring work-items side by side along the inner axis.
// `width` is a power of two that is at least `inner_end`.
#define SPREAD(width) (GROUP < (width) ? GROUP : (width))
#define EACH_POSITION(outer, outer_end, inner, inner_end, width)                                         \
  for (int outer = get_local_id(0) / SPREAD(width); outer < (outer_end); outer += GROUP / SPREAD(width)) \
    for (int inner = get_local_id(0) % SPREAD(width); inner < (inner_end); inner += SPREAD(width))

// What becomes of a product and the matrix that receives it.
enum { REPLACE, ADD, SUBTRACT };

// One of the squares that cover a stack of results.
typedef struct {
  int matrix, top, left;
  int height, width;  // From its corner to the matrix's edges.
} Square;

INLINE Square square_numbered(uint number, uint side, uint rows, uint columns) {
  const uint across = (columns + side - 1) / side;
  const uint down = (rows + side - 1) / side;
  const int top = number / across % down * side;
  const int left = number % across * side;
  const Square square = {number / across / down, top, left, rows - top, columns - left};
  return square;
}
