// These functions compute any one item of tilecl's random_bits, uniform, normal and integers, for the same
// seed and stream. The generator is Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
#ifndef TILECL_RANDOM_H
#define TILECL_RANDOM_H

#define TILECL_INLINE static inline __attribute__((always_inline))

// Returns the stream's words 4 * block to 4 * block + 3.
TILECL_INLINE uint4 tilecl_philox(ulong seed, ulong stream, ulong block) {
  uint word0 = block, word1 = block >> 32, word2 = stream, word3 = stream >> 32;
#pragma unroll
  for (uint turn = 0; turn < 10; ++turn) {
    const ulong product0 = (ulong)word0 * 0xD2511F53u;
    const ulong product2 = (ulong)word2 * 0xCD9E8D57u;
    word0 = (uint)(product2 >> 32) ^ word1 ^ ((uint)seed + turn * 0x9E3779B9u);
    word1 = (uint)product2;
    word2 = (uint)(product0 >> 32) ^ word3 ^ ((uint)(seed >> 32) + turn * 0xBB67AE85u);
    word3 = (uint)product0;
  }
  return (uint4)(word0, word1, word2, word3);
}

TILECL_INLINE uint tilecl_bits(ulong seed, ulong stream, ulong item) {
  const uint4 words = tilecl_philox(seed, stream, item >> 2);
  return item & 2 ? (item & 1 ? words.w : words.z) : (item & 1 ? words.y : words.x);
}

// Returns the stream's words 2 * item and 2 * item + 1, the first as the low half.
TILECL_INLINE ulong tilecl_bits64(ulong seed, ulong stream, ulong item) {
  const uint4 words = tilecl_philox(seed, stream, item >> 1);
  return item & 1 ? upsample(words.w, words.z) : upsample(words.y, words.x);
}

TILECL_INLINE float tilecl_uniform(ulong seed, ulong stream, ulong item) {
  return (float)(tilecl_bits(seed, stream, item) >> 8) * 0x1p-24f;
}

// Returns an integer from `low` up to, but not including, `high`.
TILECL_INLINE long tilecl_integer(ulong seed, ulong stream, ulong item, long low, long high) {
  return (ulong)low + mul_hi(tilecl_bits64(seed, stream, item), (ulong)high - (ulong)low);
}

// Box and Muller's transform gives two neighbouring items.
TILECL_INLINE float tilecl_normal(ulong seed, ulong stream, ulong item) {
  const ulong pair = tilecl_bits64(seed, stream, item >> 1);
  const float radius = sqrt(-2 * log(((float)(uint)pair + 0.5f) * 0x1p-32f));
  const float half_turns = (float)(int)(pair >> 32) * 0x1p-31f;
  return radius * (item & 1 ? sinpi(half_turns) : cospi(half_turns));
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

TILECL_INLINE double tilecl_uniform_double(ulong seed, ulong stream, ulong item) {
  return (double)(tilecl_bits64(seed, stream, item) >> 11) * 0x1p-53;
}

TILECL_INLINE double tilecl_normal_double(ulong seed, ulong stream, ulong item) {
  const double radius = sqrt(-2 * log(1 - tilecl_uniform_double(seed, stream, item & ~1UL)));
  const double half_turns = 2 * tilecl_uniform_double(seed, stream, item | 1);
  return radius * (item & 1 ? sinpi(half_turns) : cospi(half_turns));
}
#endif

#endif
