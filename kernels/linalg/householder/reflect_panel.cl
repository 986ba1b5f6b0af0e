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

// The work-items that add up the groups' products for each column.
#define ADDERS (GROUP > WIDTH ? GROUP / WIDTH : 1)
#define PARTS (ADDERS > GROUP / SUB_GROUP ? ADDERS : GROUP / SUB_GROUP)

// Leaves the sums of the groups' products in `totals`, and after them the row on the diagonal. Without
// groups, those are 0.
INLINE void gather_products(global const value_t* published, uint groups, local value_t (*totals)[WIDTH],
                            local value_t (*parts)[WIDTH]) {
  for (uint at = get_local_id(0); at < ADDERS * WIDTH; at += GROUP) {
    value_t part = 0;
    UNROLLED_BY(4)
    for (uint from = at; from < groups * WIDTH; from += ADDERS * WIDTH) part += published[from];
    if (at < WIDTH) totals[1][at] = groups > 0 ? published[groups * WIDTH + at] : (value_t)0;
    parts[at / WIDTH][at % WIDTH] = part;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int column = get_local_id(0); column < WIDTH; column += GROUP) {
    value_t total = 0;
    for (int adder = 0; adder < ADDERS; ++adder) total += parts[adder][column];
    totals[0][column] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// A group of one work-item has long sums, which are therefore compensated.
INLINE void add_product(value_t* sum, value_t* lost, value_t product) {
  const value_t term = GROUP == 1 ? product + *lost : product;
  const value_t next = *sum + term;
  *lost = term - (next - *sum);
  *sum = next;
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
  local value_t totals[2][WIDTH];
  local value_t losses[WIDTH];
  local value_t parts[PARTS][WIDTH];

  for (int step = first_step; step <= (int)last_step; ++step) {
    // The groups' products give the reflector, and how much of its vector each later column loses.
    const int done = max(step - 1, 0);
    gather_products(published_at(buffers, groups, step + 1), step > 0 ? groups : 0, totals, parts);
    const Reflector reflector = reflector_of(totals[1][done], real_part(totals[0][done]));
    for (int column = get_local_id(0); column < WIDTH; column += GROUP)
      losses[column] = times(conjugate(reflector.tau),
                             totals[1][column] + times(conjugate(reflector.scale), totals[0][column]));
    barrier(CLK_LOCAL_MEM_FENCE);

    value_t products[WIDTH] = {(value_t)0};
    value_t lost[WIDTH] = {(value_t)0};
    global value_t* published = published_at(buffers, groups, step);
    for (int row = group * span + get_local_id(0); row < end; row += GROUP) {
      if (row < done) continue;
      // All loads come before the first store, so that they are in flight together.
      value_t items[WIDTH];
      EACH_COLUMN items[column] =
          column >= step && column < width ? *address_of(panel, row, column) : (value_t)0;
      const value_t own =
          row == done ? from_real((real_t)1) : times(*address_of(panel, row, done), reflector.scale);
      if (step > 0) *address_of(vectors, row, done) = own;
      if (step > 0 && row == done) {
        *address_of(panel, row, done) = from_real(reflector.beta);
        *address_of(taus, 0, done) = reflector.tau;
      }
      value_t leading = 0;
      EACH_COLUMN if (column >= step && column < width) {
        const value_t item = items[column] - times(own, losses[column]);
        if (step > 0) *address_of(panel, row, column) = item;
        if (row == step) published[groups * WIDTH + column] = item;
        if (column == step) leading = conjugate(item);
        if (row > step) add_product(&products[column], &lost[column], times(leading, item));
      }
    }
    publish_products(products, published + group * WIDTH, parts);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}
