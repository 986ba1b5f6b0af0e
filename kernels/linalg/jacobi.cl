// The eigenvalues, in rising order, and the eigenvectors of Hermitian matrices of at most SIDE rows, whose
// items are scaled to about 1. A group keeps a matrix in local memory, and takes Jacobi's rotations in rounds
// of disjoint pairs.

#define PAIRS (SIDE / 2)
#define MOST_SWEEPS 40

// It takes the columns p and q to (cosine p - conj(sine) q, sine p + cosine q).
typedef struct {
  value_t sine;
  real_t cosine;
  real_t shift;  // The diagonal's item q gains it, and item p loses it.
  int p, q;
} Rotation;

typedef local value_t (*Rows)[SIDE + 1];

// Index `last` stays, and the others pass it in a ring, as in a tournament.
INLINE Rotation rotation_of(Rows a, int round, int pair, int last) {
  const int p = (round + pair) % last;
  const int q = pair == 0 ? last : (round + last - pair) % last;
  Rotation rotation = {(value_t)0, 1, 0, p, q};
  const real_t squares = squared(a[p][q]);
  if (squares <=
      EPSILON * EPSILON * max(fabs(real_part(a[p][p]) * real_part(a[q][q])) / 4, EPSILON * EPSILON))
    return rotation;
  const real_t gap = real_part(a[q][q] - a[p][p]) / 2;
  // The tangent is this times the size of the item that vanishes.
  const real_t ratio = DIVIDE((real_t)1, gap + copysign(SQRT(gap * gap + squares), gap));
  rotation.shift = ratio * squares;
  rotation.cosine = DIVIDE((real_t)1, SQRT(1 + ratio * rotation.shift));
  rotation.sine = a[p][q] * (ratio * rotation.cosine);
  return rotation;
}

INLINE void rotate_pair(value_t* p, value_t* q, real_t cosine, value_t sine) {
  const value_t turned = cosine * *p - times(conjugate(sine), *q);
  *q = times(sine, *p) + cosine * *q;
  *p = turned;
}

// Rotates the four items that two pairs share, from both sides.
INLINE void rotate_block(Rows a, Rotation down, Rotation across) {
  value_t block[2][2] = {{a[down.p][across.p], a[down.p][across.q]},
                         {a[down.q][across.p], a[down.q][across.q]}};
  if (down.p == across.p) {
    block[0][0] = from_real(real_part(block[0][0]) - down.shift);
    block[1][1] = from_real(real_part(block[1][1]) + down.shift);
    block[0][1] = block[1][0] = 0;
  } else {
    UNROLLED for (int row = 0; row < 2; ++row)
        rotate_pair(&block[row][0], &block[row][1], across.cosine, across.sine);
    UNROLLED for (int column = 0; column < 2; ++column)
        rotate_pair(&block[0][column], &block[1][column], down.cosine, conjugate(down.sine));
  }
  a[down.p][across.p] = block[0][0];
  a[down.p][across.q] = block[0][1];
  a[down.q][across.p] = block[1][0];
  a[down.q][across.q] = block[1][1];
}

KERNEL void jacobi(uint first_group, uint side, MATRICES(matrix), global real_t* values, MATRICES(vectors)) {
  const uint number = first_group + get_group_id(0);
  const Matrix matrix = MATRIX(matrix, number);
  const Matrix vectors = MATRIX(vectors, number);
  const int pairs = (side + 1) / 2;
  local value_t a[SIDE][SIDE + 1];
  local value_t v[SIDE][SIDE + 1];
  local Rotation rotations[PAIRS];
  local int last_busy_sweep[PAIRS];

  // An odd side gains a row and a column of zeros, which no rotation touches.
  EACH_POSITION(row, 2 * pairs, column, 2 * pairs, SIDE) {
    a[row][column] = row < side && column < side ? item_of(matrix, row, column) : (value_t)0;
    v[row][column] = from_real((real_t)(row == column));
  }
  for (int pair = get_local_id(0); pair < pairs; pair += GROUP) last_busy_sweep[pair] = -1;
  barrier(CLK_LOCAL_MEM_FENCE);

  bool is_busy = true;
  for (int sweep = 0; sweep < MOST_SWEEPS && is_busy; ++sweep) {
    for (int round = 0; round < 2 * pairs - 1; ++round) {
      for (int pair = get_local_id(0); pair < pairs; pair += GROUP) {
        rotations[pair] = rotation_of(a, round, pair, 2 * pairs - 1);
        if (abs1(rotations[pair].sine) != 0) last_busy_sweep[pair] = sweep;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      EACH_POSITION(down, pairs, across, pairs, PAIRS) {
        const Rotation rotation = rotations[across];
        rotate_block(a, rotations[down], rotation);
        UNROLLED for (int row = 2 * down; row < 2 * down + 2; ++row) {
          value_t p = v[row][rotation.p];
          value_t q = v[row][rotation.q];
          rotate_pair(&p, &q, rotation.cosine, rotation.sine);
          v[row][rotation.p] = p;
          v[row][rotation.q] = q;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    is_busy = false;
    for (int pair = 0; pair < pairs; ++pair) is_busy |= last_busy_sweep[pair] == sweep;
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  // Each eigenvalue finds its place by counting. Its vector's length has drifted by the rotations' rounding.
  for (int column = get_local_id(0); column < side; column += GROUP) {
    const real_t value = real_part(a[column][column]);
    int place = 0;
    real_t squares = 0;
    for (int other = 0; other < side; ++other) {
      place += real_part(a[other][other]) < value || (real_part(a[other][other]) == value && other < column);
      squares += squared(v[other][column]);
    }
    values[number * side + place] = value;
    for (int row = 0; row < side; ++row)
      *address_of(vectors, row, place) = divide_parts(v[row][column], SQRT(squares));
  }
}
