// A merge of Cuppen's divide and conquer finds the eigensystem of D + rho z z^T, where the diagonal D has
// `size` items. Its kernels run in this order: deflate, find_roots, mend_weights and merged_vectors. They
// share these lines.

typedef struct {
  global real_t* summary;
  // For each item that is left after deflation, in rising order: its part of D, scaled by a power of two, and
  // of z.
  global real_t* poles;
  global real_t* weights;
  // Each root is the pole that it is nearest to, plus a shift. Its distances from all poles are then
  // accurate.
  global real_t* origins;
  global real_t* shifts;
  // For each item of the sorted D: its number among the eigenvalues, of which the roots come first, and the
  // rotation that has deflated it against the next item in use, if the sine is not 0.
  global real_t* slots;
  global real_t* cosines;
  global real_t* sines;
} Problem;

// The places in a summary.
enum { POLES, EXPONENT, RHO };

INLINE Problem problem_of(global real_t* lines, uint size, uint number) {
  global real_t* own = lines + number * 8 * size;
  const Problem problem = {own,
                           own + size,
                           own + 2 * size,
                           own + 3 * size,
                           own + 4 * size,
                           own + 5 * size,
                           own + 6 * size,
                           own + 7 * size};
  return problem;
}

INLINE real_t root_less(const Problem* problem, int root, real_t pole) {
  return (problem->origins[root] - pole) + problem->shifts[root];
}
