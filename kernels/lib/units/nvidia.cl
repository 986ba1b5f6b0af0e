// NVIDIA's tensor cores in the form of lib/matrix_units.cl. A unit is two instructions of 16 x 8 sums.

#define WARP_SIZE 32
#define UNIT_ROWS 16
#define UNIT_COLUMNS 16
#define UNIT_SUMS 8
#define UNIT_RUN (UNITS == NVIDIA_MMA ? 4 : 2)

INLINE int2 sum_position(int at) {
  return (int2)(LANE / 4 + at / 2 % 2 * 8, LANE % 4 * 2 + at % 2 + at / 4 * 8);
}

#if UNITS == NVIDIA_MMA
#define UNIT_TERMS 16
#define LEFT_ITEMS 8
#define RIGHT_ITEMS 8

typedef FRAGMENT(ushort, 8, uint4) Left;
typedef Left Right;
typedef struct {
  float items[UNIT_SUMS];
} Sums;

INLINE Position left_position(int at) {
  return position(LANE / 4 + at / 2 % 2 * 8, LANE % 4 * 2 + at % 2 + at / 4 * 8);
}
INLINE Position right_position(int at) {
  return position(LANE / 4 + at / 4 * 8, LANE % 4 * 2 + at % 2 + at / 2 % 2 * 8);
}

// A fragment consists of four squares of 8 x 8 items, and each work-item points to one of their 32 lines.
INLINE Position line_position(bool is_left, bool along_terms) {
  const int first = LANE / 8 % 2 * 8;
  const int second = LANE / 16 * 8;
  return position((is_left ? first : second) + (along_terms ? LANE % 8 : 0),
                  (is_left ? second : first) + (along_terms ? 0 : LANE % 8));
}

#if PTX
// Neighbours swap pairs, so that one has four sums of the left instruction and the other four of the right.
INLINE void gather_runs(float* sums) {
  const bool is_odd = LANE % 2;
  float runs[UNIT_SUMS];
  UNROLLED for (int at = 0; at < 4; ++at) {
    const float left = sums[at];
    const float right = sums[at + 4];
    const float got = as_float(shuffle_word(as_uint(is_odd ? left : right), LANE ^ 1));
    runs[at / 2 * 4 + at % 2] = is_odd ? got : left;
    runs[at / 2 * 4 + at % 2 + 2] = is_odd ? right : got;
  }
  UNROLLED for (int at = 0; at < UNIT_SUMS; ++at) sums[at] = runs[at];
}

INLINE int2 run_position(int at) { return (int2)(LANE / 4 + at / 4 * 8, LANE % 2 * 8 + LANE % 4 / 2 * 4); }

#define LOAD_LINES(form)                                                                      \
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                   : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)               \
                   : "r"((uint)(size_t)line)                                                  \
                   : "memory")

INLINE uint4 load_lines(local const staged_t* line, bool along_terms) {
  uint4 words;
  if (along_terms) {
    LOAD_LINES("");
  } else {
    LOAD_LINES(".trans");
  }
  return words;
}

#if IS_FLOAT16
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
#else
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
#endif

INLINE void multiply_add_half(float* sums, uint4 left, uint2 right) {
  __asm__(MMA "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
          : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
}

INLINE Sums multiply_add(Sums sums, Left left, Right right) {
  multiply_add_half(sums.items, left.registers, right.registers.lo);
  multiply_add_half(sums.items + 4, left.registers, right.registers.hi);
  return sums;
}
#endif

#else
// These round as fused multiply-adds of doubles do.
#define UNIT_TERMS 8
#define LEFT_ITEMS 4
#define RIGHT_ITEMS 4

typedef struct {
  double items[LEFT_ITEMS];
} Left;
typedef Left Right;
typedef struct {
  double items[UNIT_SUMS];
} Sums;

INLINE Position left_position(int at) { return position(LANE / 4 + at % 2 * 8, LANE % 4 + at / 2 * 4); }
INLINE Position right_position(int at) { return left_position(at); }

#if PTX
INLINE Sums multiply_add(Sums sums, Left left, Right right) {
  UNROLLED for (int part = 0; part < 2; ++part) {
    double* own = sums.items + 4 * part;
    __asm__(
        "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, "
        "%1, %2, %3};"
        : "+d"(own[0]), "+d"(own[1]), "+d"(own[2]), "+d"(own[3])
        : "d"(left.items[0]), "d"(left.items[1]), "d"(left.items[2]), "d"(left.items[3]),
          "d"(right.items[part]), "d"(right.items[2 + part]));
  }
  return sums;
}
#endif
#endif
