// Conversions of float16 and bfloat16, whose items are their bits in a ushort. They round to the nearest,
// ties to even, and need neither cl_khr_fp16 nor denormal floats. host/core/halves.cpp does the same on the
// host.

#if PTX
INLINE float from_float16(ushort bits) {
  float value;
  __asm__("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

INLINE ushort to_float16(float value) {
  ushort bits;
  __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
#else
// The difference between the two types' biases, in a float's exponent.
#define FLOAT16_REBIAS ((127u - 15u) << 23)

// These have no branches and no pointers, unlike vload_half and vstore_half, so a loop over them vectorises.
INLINE float from_float16(ushort bits) {
  const uint size = bits & 0x7FFF;
  const uint normal = (size << 13) + (size >= 0x7C00 ? 2 * FLOAT16_REBIAS : FLOAT16_REBIAS);
  const uint denormal = as_uint((float)(int)size * 0x1p-24f);
  return as_float((size < 0x400 ? denormal : normal) | (uint)(bits & 0x8000) << 16);
}

INLINE ushort to_float16(float value) {
  const uint size = as_uint(value) & 0x7FFFFFFF;
  const uint normal = (size - FLOAT16_REBIAS + 0xFFF + (size >> 13 & 1)) >> 13;
  // The floats above 0.5 lie as far apart as float16's denormals, so the addition does the rounding.
  const uint denormal = as_uint(as_float(size) + 0.5f) - as_uint(0.5f);
  const uint number = size < as_uint(0x1p-14f) ? denormal : normal < 0x7C00 ? normal : 0x7C00;
  return (size > 0x7F800000 ? 0x7E00 : number) | (as_uint(value) >> 16 & 0x8000);
}
#endif

INLINE float from_bfloat16(ushort bits) { return as_float((uint)bits << 16); }

INLINE ushort to_bfloat16(float value) {
  const uint bits = as_uint(value);
  const bool is_nan = (bits & 0x7FFFFFFF) > 0x7F800000;
  return (is_nan ? bits | 0x400000 : bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

// Of two floats around a number these give the odd one, so that rounding it again is as good as rounding
// once.
INLINE float odd_float_of_ulong(ulong value) {
  const ulong dropped = value >> 24 != 0 ? ULONG_MAX >> (clz(value) + 24) : 0;
  return (value | ((value & dropped) + dropped)) & ~dropped;
}

INLINE float odd_float_of_long(long value) {
  const float size = odd_float_of_ulong(value < 0 ? 0 - (ulong)value : (ulong)value);
  return value < 0 ? -size : size;
}

#ifdef cl_khr_fp64
INLINE float odd_float_of_double(double value) {
  const float nearest = value;
  const int step = (fabs(value) > fabs(nearest)) - (fabs(value) < fabs(nearest));
  return as_float(as_uint(nearest) + (as_uint(nearest) & 1 ? 0 : step));
}
#endif
