// Gives a reducer the functions of its item type T under plain names.

#define PARTIAL State
#define ONE JOIN(one_, T)()
#define LOWEST JOIN(lowest_, T)()
#define HIGHEST JOIN(highest_, T)()
#define NOT_A_NUMBER ((value_t)(LOWEST - LOWEST))
#define is_nan JOIN(is_nan_, T)
#define is_less JOIN(is_less_, T)
#define times JOIN(times_, T)
#define divide_parts JOIN(divide_parts_, T)
#define exponent_of JOIN(exponent_of_, T)
#define scaled JOIN(scaled_, T)
#define BITS_OF JOIN(BITS_OF_, T)
#define BITS_OF_float(a) ((ulong)as_uint(a))
#define BITS_OF_double as_ulong
#define FROM_BITS JOIN(FROM_BITS_, T)
#define FROM_BITS_float(bits) as_float((uint)(bits))
#define FROM_BITS_double as_double

// A reducer's NaN need not keep its bits, so one instruction of NVIDIA's does the work of six.
#undef minimum
#undef maximum
#define IS_SINGLE_float 1
#if PTX >= 8 && JOIN(IS_SINGLE_, T)
#define FLOAT_INSTRUCTION(name, a, b)                             \
  ({                                                              \
    float chosen;                                                 \
    __asm__(name " %0, %1, %2;" : "=f"(chosen) : "f"(a), "f"(b)); \
    chosen;                                                       \
  })
#define minimum(a, b) FLOAT_INSTRUCTION("min.NaN.f32", a, b)
#define maximum(a, b) FLOAT_INSTRUCTION("max.NaN.f32", a, b)
#else
#define minimum JOIN(minimum_, T)
#define maximum JOIN(maximum_, T)
#endif
