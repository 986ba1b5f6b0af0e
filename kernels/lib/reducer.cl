// Gives a reducer the functions of its item type T under plain names.

#define PARTIAL State
#define ONE JOIN(one_, T)()
#define LOWEST JOIN(lowest_, T)()
#define HIGHEST JOIN(highest_, T)()
#define NOT_A_NUMBER ((value_t)(LOWEST - LOWEST))
#define is_nan JOIN(is_nan_, T)
#define is_less JOIN(is_less_, T)
#define minimum JOIN(minimum_, T)
#define maximum JOIN(maximum_, T)
#define times JOIN(times_, T)
#define divide_parts JOIN(divide_parts_, T)
#define exponent_of JOIN(exponent_of_, T)
#define scaled JOIN(scaled_, T)
