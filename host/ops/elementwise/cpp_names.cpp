#include <tilecl/elementwise.hpp>

#include "host/ops/elementwise/elementwise.hpp"

namespace tilecl {

#define UNARY(name, ...) \
  Array name(const Array& x) { return detail::call(#name, {x}); }
#define BINARY(name, ...) \
  Array name(const Operand& a, const Operand& b) { return detail::call(#name, {a, b}); }
#define TERNARY(name, ...)                                                                \
  Array name(const Operand& condition, const Operand& if_true, const Operand& if_false) { \
    return detail::call(#name, {condition, if_true, if_false});                           \
  }
#define PREFIX(name, symbol, ...) \
  Array operator symbol(const Array& x) { return detail::call(#name, {x}); }
#define INFIX(name, symbol, ...) \
  Array operator symbol(const Operand& a, const Operand& b) { return detail::call(#name, {a, b}); }
#define PYTHON_INFIX BINARY
#define ANALYTIC UNARY
#define ELEMENTARY UNARY
#define INTERNAL(...)

#include "host/ops/elementwise/function_rows.inc"

}  // namespace tilecl
