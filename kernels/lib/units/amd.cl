// AMD's matrix cores in the form of lib/matrix_units.cl: MFMA on CDNA, and WMMA on RDNA 3.

#define UNIT_ROWS 16
#define UNIT_COLUMNS 16
#define UNIT_TERMS 16
#define UNIT_RUN 1

#if UNITS == AMD_MFMA
#define WARP_SIZE 64
#define UNIT_SUMS 4
#define LEFT_ITEMS 4

INLINE Position left_position(int at) { return position(LANE % 16, LANE / 16 * 4 + at); }
INLINE int2 sum_position(int at) { return (int2)(LANE / 16 * 4 + at, LANE % 16); }
#else
// Both halves of a wave hold all of the operands.
#define WARP_SIZE 32
#define UNIT_SUMS 8
#define LEFT_ITEMS 16

INLINE Position left_position(int at) { return position(LANE % 16, at); }
INLINE int2 sum_position(int at) { return (int2)(2 * at + LANE / 16, LANE % 16); }
#endif

#define RIGHT_ITEMS LEFT_ITEMS
INLINE Position right_position(int at) { return left_position(at); }

typedef FRAGMENT(ushort, LEFT_ITEMS, JOIN(short, LEFT_ITEMS)) Left;
typedef Left Right;
typedef FRAGMENT(float, UNIT_SUMS, JOIN(float, UNIT_SUMS)) Sums;

#ifdef __AMDGCN__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

INLINE Sums multiply_add(Sums sums, Left left, Right right) {
#if UNITS == AMD_MFMA && IS_FLOAT16
  sums.registers = __builtin_amdgcn_mfma_f32_16x16x16f16(as_half4(left.registers), as_half4(right.registers),
                                                         sums.registers, 0, 0, 0);
#elif UNITS == AMD_MFMA
  sums.registers =
      __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(left.registers, right.registers, sums.registers, 0, 0, 0);
#elif IS_FLOAT16
  sums.registers = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(as_half16(left.registers),
                                                              as_half16(right.registers), sums.registers);
#else
  sums.registers =
      __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(left.registers, right.registers, sums.registers);
#endif
  return sums;
}
#endif
