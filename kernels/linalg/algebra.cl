// Precedes every kernel in this folder, with arithmetic that reads the same for real and complex values, and
// strided matrices. The host defines VALUE, the name of value_t; REAL, the type of its parts; BITS, the
// unsigned type of their size; and IS_COMPLEX.

#pragma OPENCL FP_CONTRACT ON

typedef REAL real_t;
#define EPSILON (sizeof(real_t) == 4 ? (real_t)0x1p-23f : (real_t)0x1p-52f)

#define divide_parts JOIN(divide_parts_, VALUE)

#if IS_COMPLEX
#define times(a, b) JOIN(times_, VALUE)(a, b)
#define quotient(a, b) JOIN(divide_, VALUE)(a, b)
INLINE value_t from_real(real_t a) { return (value_t)(a, 0); }
INLINE real_t real_part(value_t a) { return a.x; }
INLINE value_t conjugate(value_t a) { return (value_t)(a.x, -a.y); }
// Returns |re| + |im|, as BLAS's cabs1 does, which is within a factor of 1.5 of the absolute value.
INLINE real_t abs1(value_t a) { return fabs(a.x) + fabs(a.y); }
#else
#define times(a, b) ((a) * (b))
#define quotient(a, b) DIVIDE(a, b)
#define from_real(a) (a)
#define real_part(a) (a)
#define conjugate(a) (a)
#define abs1(a) fabs(a)
#endif

INLINE real_t squared(value_t a) { return real_part(times(conjugate(a), a)); }

typedef struct {
  global value_t* items;
  int row_step, column_step;
  bool is_conjugate;
} Matrix;

// MATRICES declares the parameters for a stack of matrices, which the host's Matrix::add_to() fills. MATRIX
// initialises a Matrix as one of that stack.
#define MATRICES(name) global value_t *name##_items, int4 name##_steps, uint name##_is_conjugate
#define MATRIX(name, number)                                                                      \
  {                                                                                               \
    name##_items + name##_steps.x + (int)(number)*name##_steps.y, name##_steps.z, name##_steps.w, \
        name##_is_conjugate                                                                       \
  }

INLINE global value_t* address_of(Matrix matrix, int row, int column) {
  return matrix.items + row * matrix.row_step + column * matrix.column_step;
}

// Returns the view whose first item is at this row and column.
INLINE Matrix submatrix(Matrix matrix, int row, int column) {
  matrix.items = address_of(matrix, row, column);
  return matrix;
}

INLINE Matrix transposed(Matrix matrix) {
  const Matrix swapped = {matrix.items, matrix.column_step, matrix.row_step, matrix.is_conjugate};
  return swapped;
}

INLINE value_t item_of(Matrix matrix, int row, int column) {
  const value_t item = *address_of(matrix, row, column);
  return matrix.is_conjugate ? conjugate(item) : item;
}

// EACH_POSITION shares out `outer_end` x `inner_end` positions among the group, with neighbouring work-items
// side by side along the inner axis. `width` is a power of two that is at least `inner_end`.
#define INNER_WORK_ITEMS(width) (GROUP < (width) ? GROUP : (width))
#define EACH_POSITION(outer, outer_end, inner, inner_end, width)                     \
  for (int outer = get_local_id(0) / INNER_WORK_ITEMS(width); outer < (outer_end);   \
       outer += GROUP / INNER_WORK_ITEMS(width))                                     \
    for (int inner = get_local_id(0) % INNER_WORK_ITEMS(width); inner < (inner_end); \
         inner += INNER_WORK_ITEMS(width))

// A product replaces the matrix that receives it, is added to it, or is subtracted from it.
enum { REPLACE, ADD, SUBTRACT };
