// Every built-in kernel starts with this file. The host defines GROUP, the work-items in a group, and where
// it uses them SUB_GROUP and PTX (see lib/vendor.cl).
//
// A range may run as several enqueues, so a kernel's first parameter is `first_group`, the number of the
// enqueue's first group.

// A predicate that is fused into two kernels has to round the same way in both.
#pragma OPENCL FP_CONTRACT OFF

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// A group of one work-item needs no barriers, and PoCL 5 aborts on some loops that hold one.
#if GROUP == 1
#undef barrier
#define barrier(flags)
#endif

// IF_GIVEN guards a load through a pointer that may be null and is the same for all work-items.
// runtime/device/quirks.cpp says which drivers need the loop.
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
// NOT_VECTORISED marks a loop whose packs are vectors already.
#define NOT_VECTORISED PRAGMA(clang loop vectorize(disable))
#if SUB_GROUP > 1 && !PTX && !defined(__AMDGCN__)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1), intel_reqd_sub_group_size(SUB_GROUP)))
#else
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#endif

#include "lib/division.cl"

// Packs that are wider than any vector.
typedef struct {
  uint16 parts[2];
} Vectors2;
typedef struct {
  uint16 parts[4];
} Vectors4;

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

// Divides a number below 2^31 by a constant that the host has turned into a multiplier and a shift.
INLINE uint divide_by(uint number, uint multiplier, uint shift) {
  return ((uint)(((ulong)number * multiplier) >> 32) + number) >> shift;
}

// Converts a float to an integer type, saturating, with 0 for NaN. Drivers' own conversions disagree about
// NaN.
#define SATURATE(x, integer)                         \
  ((x) >= highest_##integer()  ? highest_##integer() \
   : (x) <= lowest_##integer() ? lowest_##integer()  \
   : (x) == (x)                ? (integer)(x)        \
                               : (integer)0)
