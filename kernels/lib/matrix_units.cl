// The vendors' matrix instructions behind one interface. A warp of WARP_SIZE work-items, which all have to
// make each call, multiplies a UNIT_ROWS x UNIT_TERMS by a UNIT_TERMS x UNIT_COLUMNS matrix. Both operands
// are seen as positions across by terms.
//
// The host defines UNITS as one of the names below, and VALUE as the type of the sums. Operands are of
// staged_t, which is that type or a ushort: a float16 with IS_FLOAT16, and else a bfloat16.
//
// - left_position(at), right_position(at) and sum_position(at) say which item a work-item holds at each place
//   of its Left, Right and Sums, the last as (row, column).
// - multiply_add(sums, left, right) returns the sums with the product added.
// - gather_runs(items) rearranges a warp's sums into runs of UNIT_RUN along a row, from run_position(at) on.
//
// lib/vendor.cl has to precede this file.

#define PLAIN_UNITS 0
#define NVIDIA_MMA 1
#define NVIDIA_DOUBLE_MMA 2
#define AMD_MFMA 3
#define AMD_WMMA 4
#define INTEL_DPAS_8 5
#define INTEL_DPAS_16 6
#define EMULATED_UNITS 7

// Whether fragments come from local memory in whole lines, by line_position() and load_lines().
#define LOADS_LINES (UNITS == NVIDIA_MMA)
// The warps that a compute unit's schedulers run at once, or 0 if that is not known.
#define SCHEDULED_WARPS (UNITS == NVIDIA_MMA || UNITS == NVIDIA_DOUBLE_MMA ? 4 : 0)

#if UNITS == PLAIN_UNITS || UNITS == NVIDIA_DOUBLE_MMA
typedef VALUE staged_t;
#else
typedef ushort staged_t;
#endif

typedef struct {
  int across, term;
} Position;

INLINE Position position(int across, int term) {
  const Position made = {across, term};
  return made;
}

#define LANE ((int)(get_local_id(0) % WARP_SIZE))
#define FRAGMENT(type, count, Registers) \
  union {                                \
    type items[count];                   \
    Registers registers;                 \
  }

#if UNITS == PLAIN_UNITS
#include "lib/units/plain.cl"
#elif UNITS == NVIDIA_MMA || UNITS == NVIDIA_DOUBLE_MMA
#include "lib/units/nvidia.cl"
#elif UNITS == AMD_MFMA || UNITS == AMD_WMMA
#include "lib/units/amd.cl"
#elif UNITS == INTEL_DPAS_8 || UNITS == INTEL_DPAS_16
#include "lib/units/intel.cl"
#elif UNITS == EMULATED_UNITS
#include "lib/units/emulated.cl"
#endif

#if UNITS != NVIDIA_MMA
INLINE void gather_runs(VALUE* sums) {}
INLINE int2 run_position(int at) { return sum_position(at); }
#endif

// Returns the bfloat16 that are nearest to two floats, in a word.
INLINE uint nearest_bfloat16_pair(float low, float high) {
#if PTX >= 8
  uint pair;
  __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
#else
  const uint2 bits = (uint2)(as_uint(low), as_uint(high));
  const uint2 rounded = select(bits + 0x7fff + (bits >> 16 & 1), (uint2)UINT_MAX, isnan((float2)(low, high)));
  return rounded.x >> 16 | (rounded.y & 0xffff0000);
#endif
}
