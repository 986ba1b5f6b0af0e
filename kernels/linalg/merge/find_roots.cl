// Solves the secular equation 1 / rho + sum(weight^2 / (pole - root)) = 0, which has a root after each pole.
// A group takes a root, and bisects the bits of its distance from the nearer pole, which needs no safeguards.
#include "linalg/merge/problem.cl"

typedef real_t Aggregate;
#define empty_aggregate() ((real_t)0)
#define join(a, b) ((a) + (b))
#include "lib/collectives.cl"

#define SUMS (GROUP == 1 ? 16 : 4)

INLINE real_t secular(const Problem* problem, int poles, real_t origin, real_t shift, local Aggregate* temp) {
#define TERM(at) DIVIDE(problem->weights[at] * problem->weights[at], (problem->poles[at] - origin) - shift)
  real_t sums[SUMS] = {0};
  int at = get_local_id(0);
  for (; at + (SUMS - 1) * GROUP < poles; at += SUMS * GROUP) {
    UNROLLED for (int sum = 0; sum < SUMS; ++sum) sums[sum] += TERM(at + sum * GROUP);
  }
  for (; at < poles; at += GROUP) sums[0] += TERM(at);
  UNROLLED for (int sum = 1; sum < SUMS; ++sum) sums[0] += sums[sum];
  return all_reduce_group(sums[0], temp) + 1 / problem->summary[RHO];
}

KERNEL void find_roots(uint first_group, uint size, global real_t* lines, global real_t* values) {
  const uint own = first_group + get_group_id(0);
  const Problem problem = problem_of(lines, size, own / size);
  const int root = own % size;
  const int poles = problem.summary[POLES];
  local Aggregate temp[GROUP];
  if (root >= poles) return;

  const bool is_last = root + 1 == poles;
  const real_t reach =
      is_last ? 3 * problem.summary[RHO] : (problem.poles[root + 1] - problem.poles[root]) / 2;
  const bool is_after = (secular(&problem, poles, problem.poles[root], reach, temp) > 0) | is_last;
  const real_t origin = problem.poles[is_after ? root : root + 1];
  const real_t direction = is_after ? 1 : -1;
  BITS near = 0;
  BITS far = JOIN(as_, BITS)(reach);
  for (int halving = 1; halving < 8 * sizeof(real_t); ++halving) {
    const BITS middle = far - (far - near) / 2;
    const bool is_beyond =
        direction * secular(&problem, poles, origin, direction * JOIN(as_, REAL)(middle), temp) >= 0;
    far = is_beyond ? middle : far;
    near = is_beyond ? near : middle;
  }
  if (get_local_id(0) > 0) return;
  problem.origins[root] = origin;
  problem.shifts[root] = direction * JOIN(as_, REAL)(far);
  values[own] = ldexp(origin + problem.shifts[root], (int)problem.summary[EXPONENT]);
}
