// Writes a merge's eigenvectors as columns, with the rotations and the order of deflate.cl undone. A
// work-item takes a column.
#include "linalg/merge/problem.cl"

INLINE real_t component(const Problem* problem, int root, int at) {
  return DIVIDE(problem->weights[at], root_less(problem, root, problem->poles[at]));
}

KERNEL void merged_vectors(uint first_group, uint count, uint size, global real_t* lines,
                           global const long* order, global real_t* vectors) {
  const uint own = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  if (own >= count * size) return;
  const Problem problem = problem_of(lines, size, own / size);
  const int column = own % size;
  const int poles = problem.summary[POLES];
  order += own - column;
  vectors += (own - column) * size + column;

  // A compensated sum, since one term is often far larger than all the others.
  real_t squares = 0;
  real_t lost = 0;
  UNROLLED_BY(4) for (int at = 0; at < (column < poles ? poles : 0); ++at) {
    const real_t item = component(&problem, column, at);
    const real_t term = item * item + lost;
    const real_t sum = squares + term;
    lost = term - (sum - squares);
    squares = sum;
  }
  const real_t scale = column < poles ? DIVIDE((real_t)1, SQRT(squares)) : 0;

  // An item that is in use carries its part back through those that were rotated into it.
  real_t carried = 0;
  int carried_row = -1;
  for (int at = size - 1; at >= 0; --at) {
    const int slot = problem.slots[at];
    const real_t sine = problem.sines[at];
    const real_t item =
        slot < poles && column < poles ? component(&problem, column, slot) * scale : (real_t)(slot == column);
    if (slot >= poles && sine == 0) {
      vectors[order[at] * size] = item;
      continue;
    }
    const real_t cosine = sine != 0 ? problem.cosines[at] : 1;
    if (carried_row >= 0) vectors[carried_row * size] = sine * item + cosine * carried;
    carried = cosine * item - sine * carried;
    carried_row = order[at];
  }
  if (carried_row >= 0) vectors[carried_row * size] = carried;
}
