// Sets up a merge, and takes out the eigenvalues that hardly change: those with a tiny weight, and all but
// one of those that nearly coincide. A work-item takes a problem.
#include "linalg/merge/problem.cl"

// `halves` holds the eigenvalues of a problem's two halves, which `order` sorts. `ends` holds the last row of
// the first half's eigenvectors and the first row of the second's.
KERNEL void deflate(uint first_group, uint count, uint size, global real_t* lines, global const long* order,
                    global const real_t* halves, global const real_t* ends, global const real_t* couplings,
                    global real_t* values) {
  const uint number = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  if (number >= count) return;
  const Problem problem = problem_of(lines, size, number);
  order += number * size;
  halves += number * size;
  ends += number * size;
  values += number * size;
  const real_t coupling = couplings[number];

  real_t largest = 2 * fabs(coupling);
  for (uint at = 0; at < size; ++at) largest = ends[at] != 0 ? max(largest, fabs(halves[at])) : largest;
  const int exponent = ilogb(max(largest, EPSILON * EPSILON));
  const real_t scale = ldexp((real_t)1, -exponent);
  // The weights have the squared length 2.
  const real_t rho = fabs(coupling) * scale;
  const real_t tolerance = 2 * EPSILON;

  uint poles = 0;
  uint last_slot = size;
  int open = -1;  // The latest item that has not been deflated.
  real_t pole = 0;
  real_t weight = 0;
  for (uint at = 0; at < size; ++at) {
    const int from = order[at];
    real_t next_pole = halves[from] * scale;
    real_t next_weight = 2 * from >= size && coupling < 0 ? -ends[from] : ends[from];
    problem.sines[at] = 0;
    if (!(rho * fabs(next_weight) > tolerance)) {
      problem.slots[at] = --last_slot;
      values[last_slot] = halves[from];
      continue;
    }
    const real_t squares = weight * weight + next_weight * next_weight;
    if (open >= 0 && fabs((next_pole - pole) * weight * next_weight) <= tolerance * squares) {
      const real_t length = SQRT(squares);
      const real_t sine = DIVIDE(-weight, length);
      const real_t moved = (next_pole - pole) * sine * sine;
      problem.cosines[open] = DIVIDE(next_weight, length);
      problem.sines[open] = sine;
      problem.slots[open] = --last_slot;
      values[last_slot] = ldexp(pole + moved, exponent);
      next_pole -= moved;
      next_weight = length;
    } else {
      ++poles;
    }
    open = at;
    problem.slots[at] = poles - 1;
    problem.poles[poles - 1] = pole = next_pole;
    problem.weights[poles - 1] = weight = next_weight;
  }
  problem.summary[POLES] = poles;
  problem.summary[EXPONENT] = exponent;
  problem.summary[RHO] = rho;
}
