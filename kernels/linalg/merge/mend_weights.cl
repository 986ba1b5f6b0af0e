// Replaces the weights by those for which the computed roots are exact, up to a common factor. The
// eigenvectors are then orthogonal (Gu and Eisenstat, 1994). A work-item takes a weight.
#include "linalg/merge/problem.cl"

KERNEL void mend_weights(uint first_group, uint count, uint size, global real_t* lines) {
  const uint own = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  if (own >= count * size) return;
  const Problem problem = problem_of(lines, size, own / size);
  const int at = own % size;
  const int poles = problem.summary[POLES];
  if (at >= poles) return;
  const real_t pole = problem.poles[at];
  real_t product = 1;
  UNROLLED_BY(4)
  for (int other = 0; other < poles; ++other)
    product *= DIVIDE(root_less(&problem, other, pole),
                      other == at ? problem.summary[RHO] : problem.poles[other] - pole);
  problem.weights[at] = copysign(SQRT(product), problem.weights[at]);
}
