// Computes the first `length` + 1 frequencies of real lines from the transforms of the same lines read as
// `length` complex items, or with IS_INVERSE the reverse. Those transforms are E + iO, where E and O are the
// transforms of the even and the odd samples. linalg/algebra.cl precedes this file.
//
// A work-item takes the frequencies k and `length` - k, which depend on the same two inputs, in BATCH lines.

KERNEL void real_spectrum(uint first_group, global const value_t* restrict from, global value_t* restrict to,
                          uint lines, uint length) {
  const uint global_id = (first_group + get_group_id(0)) * GROUP + get_local_id(0);
  const uint k = global_id % (length / 2 + 1);
  const uint first = global_id / (length / 2 + 1) * BATCH;
  const real_t half_turns = (real_t)k / length;
  const value_t twiddle = (value_t)(-sinpi(half_turns), IS_INVERSE ? cospi(half_turns) : -cospi(half_turns));

  for (uint line = first; line < min(first + BATCH, lines); ++line) {
    global const value_t* given = from + line * (length + IS_INVERSE);
    global value_t* result = to + line * (length + !IS_INVERSE);
    value_t low = given[k];
    value_t high = conjugate(given[k == 0 && !IS_INVERSE ? 0 : length - k]);
    // As in NumPy, the imaginary parts that a real signal cannot have are ignored.
    if (IS_INVERSE && k == 0) low.y = high.y = 0;
    const value_t even = low / 2 + high / 2;
    const value_t odd = times(twiddle, low / 2 - high / 2);
    result[k] = even + odd;
    if (2 * k < length && !(IS_INVERSE && k == 0)) result[length - k] = conjugate(even - odd);
  }
}
