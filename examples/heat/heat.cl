// One explicit step of the heat equation. The outermost cells keep their temperature.
kernel void heat(global const float* now, global float* next, int rows, int columns, float rate) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  if (column >= columns) return;
  const int at = row * columns + column;
  if (row == 0 || row == rows - 1 || column == 0 || column == columns - 1) {
    next[at] = now[at];
    return;
  }
  const float around = now[at - 1] + now[at + 1] + now[at - columns] + now[at + columns];
  next[at] = now[at] + rate * (around - 4 * now[at]);
}
