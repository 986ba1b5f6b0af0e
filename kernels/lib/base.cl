// What every built-in kernel starts with.

// A predicate that is fused into two kernels has to round the same way in both.
#pragma OPENCL FP_CONTRACT OFF

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// A lone work-item needs none, and PoCL 5 aborts on some loops that hold one.
#if GROUP == 1
#undef barrier
#define barrier(flags)
#endif

// Guards a load whose address may be null, and is the same for all work-items. See runtime/device/quirks.cpp.
#ifdef LOADS_THROUGH_NULL
#define IF_GIVEN(pointer) \
  if (pointer)            \
    for (uint once = 0; once < get_num_groups(2); ++once)
#else
#define IF_GIVEN(pointer) if (pointer)
#endif

#define INLINE static inline __attribute__((always_inline))
#define PRAGMA(text) _Pragma(#text)
#define UNROLLED PRAGMA(unroll)
#define UNROLLED_BY(count) PRAGMA(unroll count)
// For a loop whose packs are vectors already.
#define NOT_VECTORISED PRAGMA(clang loop vectorize(disable))
#if SUB_GROUP > 1 && !PTX && !defined(__AMDGCN__)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1), intel_reqd_sub_group_size(SUB_GROUP)))
#else
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#endif

#include "lib/division.cl"

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

// Divides a number below 2^31 by a constant that the host has turned into a multiplier and a shift.
INLINE uint divide_by(uint number, uint multiplier, uint shift) {
  return ((uint)(((ulong)number * multiplier) >> 32) + number) >> shift;
}

// A float as an integer: saturated, with 0 for NaN. Drivers' own conversions disagree about NaN.
#define SATURATE(x, integer)                         \
  ((x) >= highest_##integer()  ? highest_##integer() \
   : (x) <= lowest_##integer() ? lowest_##integer()  \
   : (x) == (x)                ? (integer)(x)        \
                               : (integer)0)
