// Householder's reflector I - tau v v^H, in LAPACK's convention: v starts with 1, and the reflector's adjoint
// takes a column to (beta, 0, ..., 0) with a real beta. The host scales the matrix's items to at most 1.

typedef value_t Aggregate;
#define empty_aggregate() ((value_t)0)
#define join(a, b) ((a) + (b))
#include "lib/collectives.cl"

typedef struct {
  value_t tau;
  value_t scale;  // The rest of v is the rest of the column times this.
  real_t beta;
} Reflector;

// `head` is the column's first item, and `rest` the sum of the others' squares.
INLINE Reflector reflector_of(value_t head, real_t rest) {
  const real_t squares = squared(head) + rest;
  // Squares that underflow would spoil the reflector, and such a column is far below the rounding errors.
  if ((rest == 0 && abs1(head - from_real(real_part(head))) == 0) ||
      squares < EPSILON * EPSILON * EPSILON * EPSILON) {
    const Reflector none = {(value_t)0, (value_t)0, real_part(head)};
    return none;
  }
  const real_t beta = -copysign(SQRT(squares), real_part(head));
  const Reflector reflector = {divide_parts(from_real(beta) - head, beta),
                               quotient(from_real((real_t)1), head - from_real(beta)), beta};
  return reflector;
}
