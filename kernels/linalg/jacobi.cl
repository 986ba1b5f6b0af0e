// The eigenvalues, in rising order, and the eigenvectors of Hermitian matrices of at most SIDE rows, whose
// items are scaled to about 1. A group takes MATRIX_COUNT of them through Jacobi's rotations, in Brent and
// Luk's order: a round rotates each even index against the next, and then all but the first move on in a
// ring. After a sweep of SIDE - 1 rounds, every two have met and are back in their places.
//
// A slot is two neighbouring rows of a matrix. Its work-item finds their rotation, and keeps those rows of
// the eigenvectors in registers.

#define PAIRS (SIDE / 2)
#define SLOTS (MATRIX_COUNT * PAIRS)
#define OWN_SLOTS ((SLOTS + GROUP - 1) / GROUP)
#define MOST_SWEEPS 40

// Unrolling keeps a GPU's rows in registers.
#if OWN_SLOTS == 1
#define EACH(index, count) UNROLLED for (int index = 0; index < (count); ++index)
#else
#define EACH(index, count) for (int index = 0; index < (count); ++index)
#endif
#define EACH_OWN_SLOT                                                              \
  for (int own = 0, slot = get_local_id(0); own < OWN_SLOTS; ++own, slot += GROUP) \
    if (slot < SLOTS)

// The index is [row % 2][column][slot], so that neighbouring work-items use neighbouring banks.
typedef local value_t (*Slots)[SIDE][SLOTS];

// It takes the columns p and q to (cosine p - conj(sine) q, sine p + cosine q).
typedef struct {
  value_t sine;
  real_t cosine;
} Rotation;

INLINE int next_in_ring(int index) {
  return index == 0          ? 0
         : index == 1        ? 2
         : index == SIDE - 2 ? SIDE - 1
         : index % 2 == 0    ? index + 2
                             : index - 2;
}

INLINE real_t diagonal_item(Slots a, int slot, int index) {
  return real_part(a[index % 2][index][slot - slot % PAIRS + index / 2]);
}

INLINE bool is_negligible(value_t item, real_t one_diagonal, real_t other_diagonal) {
  return squared(item) <= EPSILON * EPSILON * max(fabs(one_diagonal * other_diagonal) / 4, EPSILON * EPSILON);
}

// The rotation that makes `item` vanish. The diagonal's item q gains `shift`, and item p loses it.
INLINE Rotation rotation_of(value_t item, real_t p, real_t q, real_t* shift) {
  const real_t gap = (q - p) / 2;
  const real_t inverse_radius = copysign(rsqrt(gap * gap + squared(item)), gap);
  const real_t squared_cosine = (1 + gap * inverse_radius) / 2;
  const real_t secant = rsqrt(squared_cosine);
  const real_t cosine = squared_cosine * secant;
  const value_t sine = item * (inverse_radius * secant / 2);
  // The roots are a few bits off, which would add up over the rounds.
  const real_t correction = (1 - cosine * cosine - squared(sine)) / 2;
  const bool rotates = !is_negligible(item, p, q);
  *shift = rotates ? real_part(times(conjugate(item), sine)) * secant : 0;
  const Rotation rotation = {rotates ? sine + sine * correction : (value_t)0,
                             rotates ? cosine + cosine * correction : 1};
  return rotation;
}

INLINE void rotate_pair(value_t* p, value_t* q, real_t cosine, value_t sine) {
  const value_t turned = cosine * *p - times(conjugate(sine), *q);
  *q = times(sine, *p) + cosine * *q;
  *p = turned;
}

// Rotates a slot's rows from both sides, and moves them and their columns on.
INLINE void rotate_slot(Slots from, Slots to, local const Rotation* rotations, int slot, real_t shift,
                        value_t vectors[2][SIDE]) {
  const int pair = slot % PAIRS;
  const Rotation down = rotations[slot];
  value_t moved[2][SIDE];
  EACH(other, PAIRS) {
    const Rotation across = rotations[slot - pair + other];
    value_t block[2][2];
    EACH(row, 2) EACH(column, 2) block[row][column] = from[row][2 * other + column][slot];
    EACH(row, 2) rotate_pair(&block[row][0], &block[row][1], across.cosine, across.sine);
    EACH(column, 2) rotate_pair(&block[0][column], &block[1][column], down.cosine, conjugate(down.sine));
    EACH(row, 2) {
      rotate_pair(&vectors[row][2 * other], &vectors[row][2 * other + 1], across.cosine, across.sine);
      const int next_row = next_in_ring(2 * pair + row);
      EACH(column, 2) {
        to[next_row % 2][next_in_ring(2 * other + column)][slot - pair + next_row / 2] = block[row][column];
        moved[row][next_in_ring(2 * other + column)] = vectors[row][2 * other + column];
      }
    }
  }
  EACH(row, 2) EACH(column, SIDE) vectors[row][column] = moved[row][column];
  // The block on the diagonal is known more exactly.
  EACH(row, 2) {
    const int next_row = next_in_ring(2 * pair + row);
    const real_t diagonal = real_part(from[row][2 * pair + row][slot]) + (row == 0 ? -shift : shift);
    to[next_row % 2][next_row][slot - pair + next_row / 2] = from_real(diagonal);
    to[next_row % 2][next_in_ring(2 * pair + 1 - row)][slot - pair + next_row / 2] = 0;
  }
}

// The bound is twice that for a rotation, so that rounding cannot keep a matrix busy.
INLINE bool has_converged(Slots a, int slot) {
  bool is_diagonal = true;
  EACH(row, 2) {
    const int index = 2 * (slot % PAIRS) + row;
    for (int column = index + 1; column < SIDE; ++column)
      is_diagonal &= is_negligible(a[row][column][slot], 2 * diagonal_item(a, slot, index),
                                   2 * diagonal_item(a, slot, column));
  }
  return is_diagonal;
}

// Stores an eigenvalue, which finds its place by counting, and its vector, whose length has drifted by the
// rotations' rounding.
INLINE void store_column(Slots a, Slots v, int slot, int column, int side, global real_t* values,
                         Matrix vectors) {
  const real_t value = diagonal_item(a, slot, column);
  int place = 0;
  real_t squares = 0;
  for (int other = 0; other < side; ++other) {
    place +=
        diagonal_item(a, slot, other) < value || (diagonal_item(a, slot, other) == value && other < column);
    squares += squared(v[other % 2][column][slot - slot % PAIRS + other / 2]);
  }
  values[place] = value;
  const real_t scale = DIVIDE((real_t)1, SQRT(squares));
  for (int row = 0; row < side; ++row)
    *address_of(vectors, row, place) = v[row % 2][column][slot - slot % PAIRS + row / 2] * scale;
}

KERNEL void jacobi(uint first_group, uint count, uint side, MATRICES(matrix), global real_t* values,
                   MATRICES(vectors)) {
  const uint first = (first_group + get_group_id(0)) * MATRIX_COUNT;
  local value_t buffers[2][2][SIDE][SLOTS];
  local Rotation rotations[SLOTS];
  local int is_done[SLOTS];
  value_t rows[OWN_SLOTS][2][SIDE];
  real_t shifts[OWN_SLOTS];

  // A smaller matrix gains rows and columns of zeros, which no rotation touches. Its columns are read as
  // conjugate rows.
  EACH_OWN_SLOT EACH(row, 2) {
    const Matrix matrix = MATRIX(matrix, min(first + slot / PAIRS, count - 1));
    const int index = 2 * (slot % PAIRS) + row;
    EACH(column, SIDE) {
      buffers[0][row][column][slot] =
          index < side && column < side ? conjugate(item_of(matrix, column, index)) : (value_t)0;
      rows[own][row][column] = from_real((real_t)(index == column));
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  int present = 0;
  bool all_are_done = false;
  for (int sweep = 0; sweep < MOST_SWEEPS && !all_are_done; ++sweep) {
    UNROLLED_BY(1) for (int round = 1; round < SIDE; ++round, present ^= 1) {
      EACH_OWN_SLOT {
        const Slots a = buffers[present];
        const int p = 2 * (slot % PAIRS);
        rotations[slot] = rotation_of(a[0][p + 1][slot], real_part(a[0][p][slot]),
                                      real_part(a[1][p + 1][slot]), &shifts[own]);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      EACH_OWN_SLOT rotate_slot(buffers[present], buffers[present ^ 1], rotations, slot, shifts[own],
                                rows[own]);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    EACH_OWN_SLOT is_done[slot] = has_converged(buffers[present], slot);
    barrier(CLK_LOCAL_MEM_FENCE);
    all_are_done = true;
    for (int slot = 0; slot < SLOTS; ++slot) all_are_done &= is_done[slot];
  }

  EACH_OWN_SLOT EACH(row, 2) {
    EACH(column, SIDE) buffers[present ^ 1][row][column][slot] = rows[own][row][column];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_OWN_SLOT {
    const uint number = first + slot / PAIRS;
    const Matrix vectors = MATRIX(vectors, min(number, count - 1));
    for (int column = slot % PAIRS; column < (number < count ? side : 0); column += PAIRS)
      store_column(buffers[present], buffers[present ^ 1], slot, column, side, values + number * side,
                   vectors);
  }
}
