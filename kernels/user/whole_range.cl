// Precedes a user's program whose range runs as several enqueues, and answers for the whole range.
//
// TILECL_FIRST, TILECL_GROUPS, TILECL_OFFSET and TILECL_LACK each list three numbers, which they take from
// the enqueue's real global offsets; runtime/launch/split_piece.hpp says how. Every enqueue has three
// dimensions.

// The program may add overloads, as it may to the built-in functions.
#define TILECL_FUNCTION __attribute__((always_inline, overloadable)) size_t

TILECL_FUNCTION tilecl_along(uint axis, size_t x, size_t y, size_t z, size_t beyond) {
  return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : beyond;
}

TILECL_FUNCTION tilecl_bits_at(uint at, uint bits) {
  const uint word = at / TILECL_WORD_BITS, shift = at % TILECL_WORD_BITS;
  uint found = ((uint)get_global_offset(word) - (word == 0)) >> shift;
  if (shift + bits > TILECL_WORD_BITS)
    found |= (uint)get_global_offset(word + 1) << (TILECL_WORD_BITS - shift);
  return found & ((1u << bits) - 1);
}

// The real offset is never 0, but the compiler cannot know. If it saw constants, it would fold the user's
// float arithmetic on them, with other roundings than in one enqueue.
TILECL_FUNCTION tilecl_hidden(size_t constant_value) { return constant_value + (get_global_offset(0) == 0); }

TILECL_FUNCTION tilecl_get_num_groups(uint axis) {
  return tilecl_hidden(tilecl_along(axis, TILECL_GROUPS, 1));
}
TILECL_FUNCTION tilecl_get_global_offset(uint axis) {
  return tilecl_hidden(tilecl_along(axis, TILECL_OFFSET, 0));
}
TILECL_FUNCTION tilecl_get_global_size(uint axis) {
  return tilecl_get_num_groups(axis) * TILECL_LOCAL_SIZE(axis) - tilecl_along(axis, TILECL_LACK, 0);
}

TILECL_FUNCTION tilecl_get_group_id(uint axis) {
  if (axis >= TILECL_AXES) return 0;
  return tilecl_along(axis, TILECL_FIRST, 0) + (uint)get_group_id(axis);
}

TILECL_FUNCTION tilecl_place(uint axis) {
  return tilecl_get_group_id(axis) * TILECL_LOCAL_SIZE(axis) + get_local_id(axis);
}

TILECL_FUNCTION tilecl_get_global_id(uint axis) {
  return tilecl_along(axis, TILECL_OFFSET, 0) + tilecl_place(axis);
}

__attribute__((always_inline, overloadable)) uint tilecl_get_work_dim(void) {
  return tilecl_hidden(TILECL_AXES);
}

// Below 2.0, the program may have its own.
#if __OPENCL_C_VERSION__ >= 200
TILECL_FUNCTION tilecl_get_global_linear_id(void) {
  return (tilecl_place(2) * tilecl_get_global_size(1) + tilecl_place(1)) * tilecl_get_global_size(0) +
         tilecl_place(0);
}
#endif

// The functions above call these two, so a program's own definitions must not take their place.
TILECL_FUNCTION tilecl_get_local_id(uint axis) { return get_local_id(axis); }
TILECL_FUNCTION tilecl_get_local_size(uint axis) { return get_local_size(axis); }

#define get_local_id tilecl_get_local_id
#define get_local_size tilecl_get_local_size
#define get_work_dim tilecl_get_work_dim
#define get_num_groups tilecl_get_num_groups
#define get_global_offset tilecl_get_global_offset
#define get_global_size tilecl_get_global_size
#define get_group_id tilecl_get_group_id
#define get_global_id tilecl_get_global_id
#define get_global_linear_id tilecl_get_global_linear_id
