// As linalg/factor_definite.cl for matrices of SIDE rows. A work-item takes one, which stays in its
// registers.

#define EACH(index, first) UNROLLED for (int index = 0; index < SIDE; ++index) if (index >= (first))

KERNEL void factor_small(uint first_group, uint count, MATRICES(matrix)) {
  const uint number = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  if (number >= count) return;
  const Matrix matrix = MATRIX(matrix, number);
  value_t items[SIDE][SIDE];
  EACH(column, 0) EACH(row, column) items[row][column] = item_of(matrix, row, column);
  EACH(step, 0) {
    const real_t root = SQRT(real_part(items[step][step]));
    items[step][step] = from_real(root);
    EACH(row, step + 1) items[row][step] = divide_parts(items[row][step], root);
    EACH(column, step + 1)
    EACH(row, column) items[row][column] -= times(items[row][step], conjugate(items[column][step]));
  }
  EACH(column, 0) EACH(row, column) * address_of(matrix, row, column) = items[row][column];
}
