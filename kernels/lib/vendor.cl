// What differs between vendors, each with its portable form. PTX is an NVIDIA card's compute capability, or
// 0.

#if PTX
// Work-items that can read each other's registers. They have neighbouring local ids.
#define SUB_GROUP 32

// The word that the sub-group's member `lane` passes. All its members have to call it.
INLINE uint shuffle_word(uint word, uint lane) {
  uint result;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(result) : "r"(word), "r"(lane));
  return result;
}
#else
#define SUB_GROUP 1
#endif

#if PTX >= 7
INLINE void pause_for(uint nanoseconds) { __asm__ volatile("nanosleep.u32 %0;" : : "r"(nanoseconds)); }
#else
INLINE void pause_for(uint nanoseconds) {}
#endif

#if LOOKS_BACK
// Groups pass each other messages of one 64-bit word.
#if PTX
INLINE void post(global ulong* slot, ulong message) { *(volatile global ulong*)slot = message; }
INLINE ulong peek(global ulong* slot) { return *(volatile global ulong*)slot; }
#define STARTS_IN_ORDER 1
#else
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
INLINE void post(global ulong* slot, ulong message) { atom_xchg(slot, message); }
INLINE ulong peek(global ulong* slot) { return atom_add(slot, 0); }
#endif
#endif
