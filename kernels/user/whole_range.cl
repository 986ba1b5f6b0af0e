// Precedes a user's program whose range runs as several enqueues, and answers for the whole range.
//
// TILECL_GROUPS, TILECL_OFFSET and TILECL_ORIGIN each list three numbers. Along each of the TILECL_AXES, an
// enqueue's real global offset is 1 more than the number of its first group, counted from the origin.

// The program may add overloads, as it may to the built-in functions.
#define TILECL_FUNCTION __attribute__((always_inline, overloadable)) size_t

TILECL_FUNCTION tilecl_along(uint axis, size_t x, size_t y, size_t z, size_t beyond) {
  return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : beyond;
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
  return tilecl_get_num_groups(axis) * get_local_size(axis);
}

TILECL_FUNCTION tilecl_get_group_id(uint axis) {
  if (axis >= TILECL_AXES) return 0;
  return tilecl_along(axis, TILECL_ORIGIN, 0) + (uint)(get_global_offset(axis) - 1 + get_group_id(axis));
}

TILECL_FUNCTION tilecl_place(uint axis) {
  return tilecl_get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}

TILECL_FUNCTION tilecl_get_global_id(uint axis) {
  return tilecl_along(axis, TILECL_OFFSET, 0) + tilecl_place(axis);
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
#define get_num_groups tilecl_get_num_groups
#define get_global_offset tilecl_get_global_offset
#define get_global_size tilecl_get_global_size
#define get_group_id tilecl_get_group_id
#define get_global_id tilecl_get_global_id
#define get_global_linear_id tilecl_get_global_linear_id
