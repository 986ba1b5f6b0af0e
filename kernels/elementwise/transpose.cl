// Stores an expression whose inputs are contiguous along the inner axis and whose target is contiguous along
// the outer one. A group transposes a square of SIDE x SIDE items in local memory, so that both the loads and
// the stores cover whole cache lines.

KERNEL void transpose(uint first_group, uint rows, uint columns, PARAMETERS) {
  const Operands operands = {ARGUMENTS};
  // The spare column puts the items of one column into different banks.
  local value_t square[SIDE][SIDE + 1];
  const uint group = first_group + get_group_id(0);
  const uint squares_down = (rows + SIDE - 1) / SIDE;
  const uint top = group % squares_down * SIDE;
  const uint left = group / squares_down * SIDE;

  UNROLLED_BY(UNROLL) for (uint step = 0; step < SIDE * SIDE / GROUP; ++step) {
    const uint row = (step * GROUP + get_local_id(0)) / SIDE;
    const uint column = (step * GROUP + get_local_id(0)) % SIDE;
    const Place place = locate(&operands, min(top + row, rows - 1), min(left + column, columns - 1));
    square[row][column] = load_item(&operands, place, 0).value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLLED_BY(UNROLL) for (uint step = 0; step < SIDE * SIDE / GROUP; ++step) {
    const uint column = (step * GROUP + get_local_id(0)) / SIDE;
    const uint row = (step * GROUP + get_local_id(0)) % SIDE;
    if (top + row < rows && left + column < columns) {
      const Item item = {square[row][column]};
      store_item(&operands, locate(&operands, top + row, left + column), 0, item);
    }
  }
}
