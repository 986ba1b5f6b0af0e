// What the two kernels share that take a Hermitian matrix A to a real tridiagonal one, a column at a time.
// Within a panel of columns A is not written: the reflected matrix is A - V W^H - W V^H, where V holds the
// panel's reflectors.
#include "linalg/householder/reflector.cl"

// Each matrix and its V and W are stored by lines of `side` items, and a line of V or W is a column.
typedef struct {
  global const value_t* rows;
  global value_t* v;
  global value_t* w;
  global value_t* column;    // The present column of the reflected matrix.
  global value_t* image;     // For that column's reflector v, A v.
  global value_t* overlaps;  // W^H v and V^H v, interleaved.
  global value_t* taus;
} Panel;

// `first` is the panel's first column. For each matrix, `scratch` has `width` lines for W and four more.
#define PANEL_PARAMETERS                                                                      \
  uint side, uint first, uint width, global const value_t *matrices, global value_t *vectors, \
      global value_t *scratch, global value_t *taus

INLINE Panel panel_of(uint number, PANEL_PARAMETERS) {
  global value_t* w = scratch + number * (width + 4) * side;
  const Panel panel = {matrices + number * side * side,
                       vectors + (number * side + first) * side,
                       w,
                       w + width * side,
                       w + (width + 1) * side,
                       w + (width + 2) * side,
                       taus + number * side};
  return panel;
}
#define PANEL(number) panel_of(number, side, first, width, matrices, vectors, scratch, taus)
