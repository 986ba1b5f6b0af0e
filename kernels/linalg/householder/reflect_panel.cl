// QR factorisation of a panel of at most WIDTH columns, which starts on the diagonal. It leaves R in the
// panel's upper triangle, and the reflectors in `vectors` and `taus`.
//
// Each of a matrix's `groups` groups takes some of the rows. Step s applies reflector s - 1, and in the same
// sweep takes the products of column s with the later ones, from which the next step finds its reflector.
// With several groups, each step needs a launch of its own.
#include "linalg/householder/reflector.cl"

#define EACH_COLUMN UNROLLED for (int column = 0; column < WIDTH; ++column)

// A step leaves a row of products for each group, and then the row on the diagonal. Steps alternate between
// two such buffers.
INLINE global value_t* published_at(global value_t* buffers, uint groups, int step) {
  return buffers + step % 2 * (groups + 1) * WIDTH;
}

// Gives the group's sums of `products` to the first WIDTH items of `sums`.
INLINE void publish_products(const value_t* products, global value_t* sums, local value_t (*parts)[WIDTH]) {
  EACH_COLUMN {
    const value_t part = reduce_across(products[column], SUB_GROUP, 0);
    if (get_local_id(0) % SUB_GROUP == 0) parts[get_local_id(0) / SUB_GROUP][column] = part;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int column = get_local_id(0); column < WIDTH; column += GROUP) {
    value_t sum = 0;
    for (int part = 0; part < GROUP / SUB_GROUP; ++part) sum += parts[part][column];
    sums[column] = sum;
  }
}

KERNEL void reflect_panel(uint first_group, MATRICES(panel), MATRICES(vectors), MATRICES(taus), uint height,
                          uint width, uint groups, uint first_step, uint last_step, global value_t* buffers) {
  const uint number = (first_group + get_group_id(0)) / groups;
  const uint group = (first_group + get_group_id(0)) % groups;
  const Matrix panel = MATRIX(panel, number);
  const Matrix vectors = MATRIX(vectors, number);
  const Matrix taus = MATRIX(taus, number);
  const int span = ((height + groups - 1) / groups + GROUP - 1) / GROUP * GROUP;
  const int end = min((int)(group + 1) * span, (int)height);
  buffers += number * 2 * (groups + 1) * WIDTH;
  local value_t totals[WIDTH];
  local value_t parts[GROUP / SUB_GROUP][WIDTH];

  for (int step = first_step; step <= (int)last_step; ++step) {
    // The groups' products give the reflector, and how much of its vector each later column loses.
    const int done = step - 1;
    global const value_t* earlier = published_at(buffers, groups, step + 1);
    for (int column = get_local_id(0); column < WIDTH; column += GROUP) {
      value_t total = 0;
      UNROLLED_BY(8)
      for (uint other = 0; other < (step > 0 ? groups : 0); ++other) total += earlier[other * WIDTH + column];
      totals[column] = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    global const value_t* diagonal_row = earlier + groups * WIDTH;
    const Reflector reflector =
        reflector_of(step > 0 ? diagonal_row[done] : (value_t)0, real_part(totals[max(done, 0)]));
    value_t losses[WIDTH];
    value_t products[WIDTH];
    EACH_COLUMN {
      const bool loses = step > 0 && column >= step && column < width;
      losses[column] = loses ? times(conjugate(reflector.tau),
                                     diagonal_row[column] + times(conjugate(reflector.scale), totals[column]))
                             : (value_t)0;
      products[column] = 0;
    }

    global value_t* published = published_at(buffers, groups, step);
    for (int row = group * span + get_local_id(0); row < end; row += GROUP) {
      if (row < done) continue;
      // All loads come before the first store, so that they are in flight together.
      value_t items[WIDTH];
      EACH_COLUMN items[column] =
          column >= step && column < width ? *address_of(panel, row, column) : (value_t)0;
      value_t own = 0;
      if (step > 0) {
        own = row == done ? from_real((real_t)1) : times(*address_of(panel, row, done), reflector.scale);
        *address_of(vectors, row, done) = own;
      }
      if (row == done) {
        *address_of(panel, row, done) = from_real(reflector.beta);
        *address_of(taus, 0, done) = reflector.tau;
      }
      value_t leading = 0;
      EACH_COLUMN if (column >= step && column < width) {
        const value_t item = items[column] - times(own, losses[column]);
        if (step > 0) *address_of(panel, row, column) = item;
        if (row == step) published[groups * WIDTH + column] = item;
        if (column == step) leading = conjugate(item);
        if (row > step) products[column] += times(leading, item);
      }
    }
    publish_products(products, published + group * WIDTH, parts);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}
