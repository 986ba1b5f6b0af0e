// Computes the Cholesky factors of matrices of at most WIDTH rows, in place in the lower triangle. A group
// takes one matrix. A matrix that is not positive definite leaves 0 or NaN on the diagonal.

KERNEL void factor_definite(uint first_group, MATRICES(matrix), uint order) {
  const Matrix matrix = MATRIX(matrix, first_group + get_group_id(0));
  local value_t trailing[WIDTH][WIDTH + 1];
  local value_t factor[WIDTH];
  EACH_POSITION(row, order, column, row + 1, WIDTH) trailing[row][column] = item_of(matrix, row, column);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  // Each step computes one column of the factor, and subtracts its outer product from the trailing matrix.
  for (int step = 0; step < order; ++step) {
    const real_t root = SQRT(real_part(trailing[step][step]));
    for (int row = step + get_local_id(0); row < order; row += GROUP)
      factor[row] = row == step ? from_real(root) : divide_parts(trailing[row][step], root);
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_POSITION(below, order - step, right, below + 1, WIDTH) {
      const int row = step + below;
      local value_t* item = &trailing[row][step + right];
      *item = right == 0 ? factor[row] : *item - times(factor[row], conjugate(factor[step + right]));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  EACH_POSITION(row, order, column, row + 1, WIDTH) * address_of(matrix, row, column) = trailing[row][column];
}
