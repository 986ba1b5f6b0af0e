// What differs between vendors, each with its portable form. PTX is an NVIDIA card's compute capability from
// 7 on, or 0. SUB_GROUP work-items with neighbouring local ids can read each other's registers, by two
// functions that all of them have to call:
//
// shuffle_word(word, lane) gives the word that the member `lane % SUB_GROUP` passes.
// members_alike(flag) gives a bit for each member whose flag is 0 or not 0 as this one's is.

#if PTX
INLINE uint shuffle_word(uint word, uint lane) {
  uint result;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(result) : "r"(word), "r"(lane));
  return result;
}

INLINE uint members_alike(uint flag) {
  uint members;
  __asm__ volatile(
      "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, "
      "%0; }"
      : "=r"(members)
      : "r"(flag));
  return members;
}

#elif SUB_GROUP > 1 && defined(__AMDGCN__)
// A wave of 64 holds two sub-groups.
INLINE uint first_lane(void) {
  return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)) & SUB_GROUP;
}

INLINE uint shuffle_word(uint word, uint lane) {
  return __builtin_amdgcn_ds_bpermute(4 * (first_lane() + lane % SUB_GROUP), word);
}

// A compiler offers only the ballots that suit its waves. The comparison is deprecated, and all that Clang 15
// has.
INLINE ulong wave_ballot(uint flag) {
#if __has_builtin(__builtin_amdgcn_ballot_w64)
  return __builtin_amdgcn_ballot_w64(flag != 0);
#elif __has_builtin(__builtin_amdgcn_ballot_w32)
  return __builtin_amdgcn_ballot_w32(flag != 0);
#else
  return __builtin_amdgcn_uicmp(flag, 0, 33 /* not equal */);
#endif
}

INLINE uint members_alike(uint flag) {
  const uint set = wave_ballot(flag) >> first_lane();
  return flag ? set : ~set;
}
#elif SUB_GROUP > 1
INLINE uint shuffle_word(uint word, uint lane) { return intel_sub_group_shuffle(word, lane % SUB_GROUP); }

INLINE uint members_alike(uint flag) {
  const uint set = sub_group_reduce_add((uint)(flag != 0) << get_sub_group_local_id());
  return flag ? set : ~set & UINT_MAX >> (32 - SUB_GROUP);
}
#endif

#if PTX
// The same word, which the compiler can no longer take apart again.
INLINE uint opaque(uint word) {
  __asm__ volatile("" : "+r"(word));
  return word;
}
#else

INLINE uint opaque(uint word) { return word; }
#endif

#if PTX
INLINE void pause_for(uint nanoseconds) { __asm__ volatile("nanosleep.u32 %0;" : : "r"(nanoseconds)); }
#else
INLINE void pause_for(uint nanoseconds) {}
#endif

// Groups that look back pass each other messages of one word, of 64 or 32 bits.
#if LOOKS_BACK && PTX
INLINE void post(global ulong* slot, ulong message) { *(volatile global ulong*)slot = message; }
INLINE ulong peek(global ulong* slot) { return *(volatile global ulong*)slot; }
INLINE void post_word(global uint* slot, uint message) { *(volatile global uint*)slot = message; }
INLINE uint peek_word(global uint* slot) { return *(volatile global uint*)slot; }
#elif LOOKS_BACK
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
INLINE void post(global ulong* slot, ulong message) { atom_xchg(slot, message); }
INLINE ulong peek(global ulong* slot) { return atom_add(slot, 0); }
INLINE void post_word(global uint* slot, uint message) { atomic_xchg(slot, message); }
INLINE uint peek_word(global uint* slot) { return atomic_add(slot, 0); }
#endif

// Groups that all run at once can meet, and then see each other's writes. `arrivals` counts them, and each
// waits until it has reached `wanted`. Work between the two calls hides the wait.
#if GRID_SYNC
INLINE void arrive(global uint* arrivals) {
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    __asm__ volatile("red.release.gpu.global.add.u32 [%0], 1;" : : "l"(arrivals) : "memory");
}

INLINE void await_arrivals(global uint* arrivals, uint wanted) {
  for (uint seen = 0; get_local_id(0) == 0 && seen < wanted;)
    __asm__ volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(arrivals) : "memory");
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
#else
INLINE void arrive(global uint* arrivals) {}
INLINE void await_arrivals(global uint* arrivals, uint wanted) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
#endif

// The group's number. If groups look back, all those with lower numbers have started; `tickets` starts at 0.
INLINE uint start_order(uint first_group, global uint* tickets, local uint* ticket) {
#if LOOKS_BACK && !PTX
  if (get_local_id(0) == 0) *ticket = atomic_inc(tickets);
  barrier(CLK_LOCAL_MEM_FENCE);
  return *ticket;
#else
  return first_group + get_group_id(0);
#endif
}
