// Scans a small table of states down its columns, inclusively and in place, with the reducer that precedes
// this file.

KERNEL void scan_states(uint first_group, uint rows, uint columns, global State* states) {
  const uint column = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  if (column >= columns) return;
  State total = states[column];
  for (uint row = 1; row < rows; ++row) {
    total = merge(total, states[row * columns + column]);
    states[row * columns + column] = total;
  }
}
