// Multiplies stacks of matrices. A group computes a tile of ROWS x COLUMNS results, and stages DEPTH terms of
// the inner axis at a time in local memory. With IN_WARPS it does so as suits a GPU and real numbers, and
// else in a way that suits any device and type.
//
// Matrix units that work on slices of floats may not get a tile right. They then leave it alone and set its
// flag in `redo`. A launch with ONLY_FLAGGED and the same tiles follows, and uses plain arithmetic.

#include "linalg/product/operands.cl"
#if IN_WARPS
#include "linalg/product/warps.cl"
#else
#include "linalg/product/register_blocks.cl"
#endif

// Tiles are numbered down bands of this many, so that groups which run together share their operands in the
// cache.
#define BAND 8

INLINE Tile find_tile(uint number, uint rows, uint columns) {
  const uint across = (columns + COLUMNS - 1) / COLUMNS;
  const uint down = (rows + ROWS - 1) / ROWS;
  const uint in_matrix = number % (across * down);
  const uint band_top = in_matrix / (BAND * across) * BAND;
  const uint band_height = min(down - band_top, (uint)BAND);
  const uint in_band = in_matrix - band_top * across;
  const Tile tile = {number / (across * down), (band_top + in_band % band_height) * ROWS,
                     in_band / band_height * COLUMNS};
  return tile;
}

KERNEL void multiply(uint first_group, MATRICES(left), MATRICES(right), MATRICES(result), uint rows,
                     uint columns, uint depth, uint update, global uchar* redo FUSED_PARAMETERS) {
  local Staging staging[STAGING_BYTES / sizeof(Staging)];
  const uint number = first_group + get_group_id(0);
  if (ONLY_FLAGGED && !redo[number]) return;
  const Tile tile = find_tile(number, rows, columns);
  if (IS_SYMMETRIC && tile.left + COLUMNS <= tile.top) return;

  const Fused fused = {FUSED_ARGUMENTS};
  const Operand left = OPERAND(left, true, left_steps.z, left_steps.w, tile.top, rows);
  const Operand right = OPERAND(right, false, right_steps.w, right_steps.z, tile.left, columns);
  const Result result = {(global result_t*)result_items + result_steps.x + tile.matrix * result_steps.y,
                         result_steps.z,
                         result_steps.w,
                         rows,
                         columns,
                         update,
                         tile,
                         &fused};
  multiply_tile(&left, &right, &result, staging, redo, number);
}
