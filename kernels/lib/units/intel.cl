// Intel's matrix engines in the form of lib/matrix_units.cl, by cl_intel_subgroup_matrix_multiply_accumulate.
// They need the device's narrowest sub-groups. Each work-item holds a column of the right operand and of the
// sums.

#define WARP_SIZE (UNITS == INTEL_DPAS_8 ? 8 : 16)
#define UNIT_ROWS 8
#define UNIT_COLUMNS WARP_SIZE
#define UNIT_TERMS 16
#define UNIT_SUMS 8
#define UNIT_RUN 1
#define TERMS_EACH (UNIT_TERMS / WARP_SIZE)
#define LEFT_ITEMS (UNIT_ROWS * TERMS_EACH)
#define RIGHT_ITEMS UNIT_TERMS

#if UNITS == INTEL_DPAS_8
typedef FRAGMENT(ushort, LEFT_ITEMS, int8) Left;
#else
typedef FRAGMENT(ushort, LEFT_ITEMS, short8) Left;
#endif
typedef FRAGMENT(ushort, RIGHT_ITEMS, int8) Right;
typedef FRAGMENT(float, UNIT_SUMS, float8) Sums;

INLINE Position left_position(int at) {
  return position(at / TERMS_EACH, LANE * TERMS_EACH + at % TERMS_EACH);
}
INLINE Position right_position(int at) { return position(LANE, at); }
INLINE int2 sum_position(int at) { return (int2)(at, LANE); }

#ifdef cl_intel_subgroup_matrix_multiply_accumulate
#undef KERNEL
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1), intel_reqd_sub_group_size(WARP_SIZE)))

INLINE Sums multiply_add(Sums sums, Left left, Right right) {
#if IS_FLOAT16
  sums.registers = intel_sub_group_f16_f16_matrix_mad_k16(left.registers, right.registers, sums.registers);
#else
  sums.registers = intel_sub_group_bf16_bf16_matrix_mad_k16(left.registers, right.registers, sums.registers);
#endif
  return sums;
}
#endif
