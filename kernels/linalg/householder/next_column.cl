// Finishes the column of W for the reflector before column `next`, if that belongs to the panel, and then
// computes column `next` of the reflected matrix from the diagonal down. A work-item takes a row.
#include "linalg/householder/tridiagonal.cl"

KERNEL void next_column(uint first_group, PANEL_PARAMETERS, uint next, uint groups) {
  const Panel panel = PANEL((first_group + get_group_id(0)) / groups);
  const uint begin = next + (first_group + get_group_id(0)) % groups * ROWS;
  const int latest = (int)(next - first) - 1;
  global const value_t* v = panel.v + max(latest, 0) * side;
  local Aggregate temp[GROUP];

  // Every group needs the reflected matrix's v^H A v, and row `next` of its A v.
  value_t energy = 0;
  value_t head = 0;
  // The sum is compensated, since the errors of many equal terms would not cancel.
  value_t lost = 0;
  UNROLLED_BY(8) for (uint row = next + get_local_id(0); row < (latest >= 0 ? side : 0); row += GROUP) {
    const value_t term = times(conjugate(v[row]), panel.image[row]) + lost;
    const value_t sum = energy + term;
    lost = term - (sum - energy);
    energy = sum;
  }
  for (int line = get_local_id(0); line < latest; line += GROUP) {
    const value_t with_w = panel.overlaps[2 * line];
    const value_t with_v = panel.overlaps[2 * line + 1];
    energy -= 2 * times(conjugate(with_v), with_w);
    head -= times(panel.v[line * side + next], with_w) + times(panel.w[line * side + next], with_v);
  }
  const value_t tau = latest >= 0 ? panel.taus[next - 1] : (value_t)0;
  const real_t along_v = -squared(tau) * real_part(all_reduce_group(energy, temp)) / 2;
  head = all_reduce_group(head, temp);
  const value_t first_of_w =
      latest >= 0 ? times(tau, panel.image[next] + head) + from_real(along_v) : (value_t)0;

  for (uint row = begin + get_local_id(0); row < min(begin + ROWS, side); row += GROUP) {
    value_t item = conjugate(panel.rows[next * side + row]);
    if (latest >= 0) {
      value_t image = panel.image[row];
      UNROLLED_BY(8) for (int line = 0; line < latest; ++line) {
        const value_t of_v = panel.v[line * side + row];
        const value_t of_w = panel.w[line * side + row];
        image -= times(of_v, panel.overlaps[2 * line]) + times(of_w, panel.overlaps[2 * line + 1]);
        item -= times(of_v, conjugate(panel.w[line * side + next])) +
                times(of_w, conjugate(panel.v[line * side + next]));
      }
      const value_t of_w = row == next ? first_of_w : times(tau, image) + along_v * v[row];
      panel.w[latest * side + row] = of_w;
      item -= times(v[row], conjugate(first_of_w)) + of_w;
    }
    panel.column[row] = item;
  }
}
