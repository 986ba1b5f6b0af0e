// The primitives that differ between vendors, with their portable forms. PTX is an NVIDIA card's compute
// capability from 7 on, or 0. A sub-group is SUB_GROUP work-items with neighbouring local ids. They can read
// each other's registers by two functions, which all of them have to call:
//
// shuffle_word(word, source) returns the word that the sub-group's work-item `source % SUB_GROUP` passes.
// match_flag(flag) returns a mask of the work-items whose flag has the same truth value as the caller's.

#if PTX
INLINE uint shuffle_word(uint word, uint source) {
  uint result;
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(result) : "r"(word), "r"(source));
  return result;
}

INLINE uint match_flag(uint flag) {
  uint mask;
  __asm__ volatile(
      "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, "
      "%0; }"
      : "=r"(mask)
      : "r"(flag));
  return mask;
}

#elif SUB_GROUP > 1 && defined(__AMDGCN__)
// Returns where the sub-group starts in its wavefront, since a wavefront of 64 holds two sub-groups.
INLINE uint sub_group_start(void) {
  return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)) & SUB_GROUP;
}

INLINE uint shuffle_word(uint word, uint source) {
  return __builtin_amdgcn_ds_bpermute(4 * (sub_group_start() + source % SUB_GROUP), word);
}

// A compiler offers only the ballots that suit its wavefront size. The comparison built-in is deprecated, but
// Clang 15 has nothing else.
INLINE ulong wave_ballot(uint flag) {
#if __has_builtin(__builtin_amdgcn_ballot_w64)
  return __builtin_amdgcn_ballot_w64(flag != 0);
#elif __has_builtin(__builtin_amdgcn_ballot_w32)
  return __builtin_amdgcn_ballot_w32(flag != 0);
#else
  return __builtin_amdgcn_uicmp(flag, 0, 33 /* not equal */);
#endif
}

INLINE uint match_flag(uint flag) {
  const uint set = wave_ballot(flag) >> sub_group_start();
  return flag ? set : ~set;
}
#elif SUB_GROUP > 1
INLINE uint shuffle_word(uint word, uint source) { return intel_sub_group_shuffle(word, source % SUB_GROUP); }

INLINE uint match_flag(uint flag) {
  const uint set = sub_group_reduce_add((uint)(flag != 0) << get_sub_group_local_id());
  return flag ? set : ~set & UINT_MAX >> (32 - SUB_GROUP);
}
#endif

#if PTX
// Returns the word unchanged, but hides from the compiler how it was computed, so that it stays packed.
INLINE uint opaque(uint word) {
  __asm__ volatile("" : "+r"(word));
  return word;
}
#else

INLINE uint opaque(uint word) { return word; }
#endif

#if PTX
INLINE void back_off(uint nanoseconds) { __asm__ volatile("nanosleep.u32 %0;" : : "r"(nanoseconds)); }
#else
INLINE void back_off(uint nanoseconds) {}
#endif

// In a decoupled look-back (LOOKS_BACK), groups publish and poll status words of 64 or 32 bits. Each access
// is indivisible.
#if LOOKS_BACK && PTX
INLINE void publish_ulong(global ulong* status, ulong value) { *(volatile global ulong*)status = value; }
INLINE ulong poll_ulong(global ulong* status) { return *(volatile global ulong*)status; }
INLINE void publish_uint(global uint* status, uint value) { *(volatile global uint*)status = value; }
INLINE uint poll_uint(global uint* status) { return *(volatile global uint*)status; }
#elif LOOKS_BACK
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
INLINE void publish_ulong(global ulong* status, ulong value) { atom_xchg(status, value); }
INLINE ulong poll_ulong(global ulong* status) { return atom_add(status, 0); }
INLINE void publish_uint(global uint* status, uint value) { atomic_xchg(status, value); }
INLINE uint poll_uint(global uint* status) { return atomic_add(status, 0); }
#endif

// A grid sync makes groups that all run at once (GRID_SYNC) see each other's writes. Each group adds 1 to
// `arrivals`, and then waits until that has reached `wanted`. Work between the two calls hides the wait.
// Without GRID_SYNC, only the group's own work-items are synchronised.
#if GRID_SYNC
INLINE void grid_sync_arrive(global uint* arrivals) {
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    __asm__ volatile("red.release.gpu.global.add.u32 [%0], 1;" : : "l"(arrivals) : "memory");
}

INLINE void grid_sync_wait(global uint* arrivals, uint wanted) {
  for (uint seen = 0; get_local_id(0) == 0 && seen < wanted;)
    __asm__ volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(arrivals) : "memory");
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
#else
INLINE void grid_sync_arrive(global uint* arrivals) {}
INLINE void grid_sync_wait(global uint* arrivals, uint wanted) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
#endif

#if PTX
// Tells the last of `groups` groups to call it that it is the last. That group then sees all that the others
// wrote before their calls. `arrivals` has to be 0 at first, and is 0 again afterwards. Elsewhere there is no
// such function.
INLINE bool is_last_group(global uint* arrivals, uint groups, local uint* earlier) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    uint count;
    __asm__ volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(count)
                     : "l"(arrivals), "r"(groups - 1)
                     : "memory");
    *earlier = count;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return *earlier == groups - 1;
}
#endif

// Returns the group's number. With LOOKS_BACK, all groups with lower numbers have started, so it is safe to
// wait for them. `group_counter` has to start at 0.
INLINE uint ordered_group_id(uint first_group, global uint* group_counter, local uint* group_id) {
#if LOOKS_BACK && !PTX
  if (get_local_id(0) == 0) *group_id = atomic_inc(group_counter);
  barrier(CLK_LOCAL_MEM_FENCE);
  return *group_id;
#else
  return first_group + get_group_id(0);
#endif
}

#if PTX >= 8
// Starts to copy 16 bytes, or to clear them if the source is not wanted. Elsewhere there is no such function.
INLINE void copy_async(local void* to, global const void* from, bool is_wanted) {
  __asm__ volatile(
      "{ .reg .pred clears; setp.eq.u32 clears, %2, 0; cp.async.cg.shared.global [%0], [%1], 16, clears; }"
      :
      : "r"((uint)(size_t)to), "l"(from), "r"((uint)is_wanted)
      : "memory");
}

// Closes a batch of the work-item's copies, and waits for all but so many of the latest batches.
#define COMMIT_AND_AWAIT_COPIES(batches) \
  __asm__ volatile("cp.async.commit_group; cp.async.wait_group %0;" : : "n"(batches) : "memory")
#endif
