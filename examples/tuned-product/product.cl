// c = a @ b for square matrices. A group computes TILE_M x TILE_N items from slices of DEPTH in local memory,
// and each of its work-items keeps WORK_M x WORK_N of them in registers.
#define ROWS (TILE_M / WORK_M)
#define COLUMNS (TILE_N / WORK_N)

kernel __attribute__((reqd_work_group_size(COLUMNS, ROWS, 1))) void product(global const float* a,
                                                                            global const float* b,
                                                                            global float* c, int n) {
  local float of_a[DEPTH][TILE_M + 1], of_b[DEPTH][TILE_N];
  const int x = get_local_id(0), y = get_local_id(1);
  const int top = get_group_id(1) * TILE_M, left = get_group_id(0) * TILE_N;
  float sums[WORK_M][WORK_N] = {{0}};
  for (int start = 0; start < n; start += DEPTH) {
    for (int at = y * COLUMNS + x; at < TILE_M * DEPTH; at += ROWS * COLUMNS)
      of_a[at % DEPTH][at / DEPTH] = a[(top + at / DEPTH) * n + start + at % DEPTH];
    for (int at = y * COLUMNS + x; at < TILE_N * DEPTH; at += ROWS * COLUMNS)
      of_b[at / TILE_N][at % TILE_N] = b[(start + at / TILE_N) * n + left + at % TILE_N];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < DEPTH; ++k) {
      for (int i = 0; i < WORK_M; ++i) {
        for (int j = 0; j < WORK_N; ++j) sums[i][j] += of_a[k][y + i * ROWS] * of_b[k][x + j * COLUMNS];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < WORK_M; ++i) {
    for (int j = 0; j < WORK_N; ++j) c[(top + y + i * ROWS) * n + left + x + j * COLUMNS] = sums[i][j];
  }
}
