// Cholesky's factor of matrices of at most WIDTH rows, in place in the lower triangle. A group takes one
// matrix. One that is not positive definite leaves 0 or NaN on the diagonal.

KERNEL void factor_definite(uint first_group, MATRICES(matrix), uint side) {
  const Matrix matrix = MATRIX(matrix, first_group + get_group_id(0));
  local value_t rest[WIDTH][WIDTH + 1];
  local value_t factor[WIDTH];
  EACH_POSITION(row, side, column, row + 1, WIDTH) rest[row][column] = item_of(matrix, row, column);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  for (int step = 0; step < side; ++step) {
    const real_t root = SQRT(real_part(rest[step][step]));
    for (int row = step + get_local_id(0); row < side; row += GROUP)
      factor[row] = row == step ? from_real(root) : divide_parts(rest[row][step], root);
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_POSITION(below, side - step, right, below + 1, WIDTH) {
      const int row = step + below;
      local value_t* item = &rest[row][step + right];
      *item = right == 0 ? factor[row] : *item - times(factor[row], conjugate(factor[step + right]));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  EACH_POSITION(row, side, column, row + 1, WIDTH) * place_in(matrix, row, column) = rest[row][column];
}
