#include "host/codegen/instruction_text.hpp"

#include <fmt/ranges.h>

#include "host/core/function.hpp"
#include "host/core/user_functions.hpp"

namespace tilecl::detail {
namespace {

/// A half's bits as a float, and any other value as it is.
std::string unpacked_text(const std::string& value, DType dtype) {
  return is_half(dtype) ? fmt::format("from_{}({})", name_of(dtype), value) : value;
}

/// The inverse, which rounds.
std::string packed_text(const std::string& value, DType dtype) {
  return is_half(dtype) ? fmt::format("to_{}({})", name_of(dtype), value) : value;
}

/// A float that has the same nearest half as the real value.
std::string float_for_half(const std::string& value, DType from, DType half) {
  if (from == DType::float64) return fmt::format("odd_float_of_double({})", value);
  // An integer that no float holds is infinite as a float16.
  if (traits_of(from).digits <= traits_of(DType::float32).digits || half == DType::float16) return value;
  return fmt::format("odd_float_of_{}({})", is_unsigned(from) ? "ulong" : "long", value);
}

std::string call_text(const Function& function, DType dtype, const std::array<std::string, 3>& operands) {
  return fmt::format(fmt::runtime(function.text.of(kind_of(dtype))), operands[0], operands[1], operands[2],
                     fmt::arg("t", opencl_name(dtype)), fmt::arg("r", opencl_name(real_part(dtype))),
                     fmt::arg("u", traits_of(dtype).computed));
}

}  // namespace

std::string cast_text(std::string value, DType from, DType to) {
  if (from == to && is_half(to)) return value;
  value = unpacked_text(value, from);
  if (kind_of(from) == Kind::complex) {
    if (kind_of(to) == Kind::complex) return fmt::format("convert_{}({})", opencl_name(to), value);
    if (to == DType::boolean) return fmt::format("{0}.x != 0 || {0}.y != 0", value);
    value += ".x";
  }
  if (to == DType::boolean) return value + " != 0";
  if (kind_of(to) == Kind::complex) return fmt::format("({})({}), 0", opencl_name(real_part(to)), value);
  if (is_half(to)) return packed_text(float_for_half(value, real_part(from), to), to);
  if (is_inexact(from) && !is_inexact(to)) return fmt::format("SATURATE({}, {})", value, opencl_name(to));
  return value;
}

std::string operation_text(const Expression& expression, const Instruction& instruction) {
  const auto value = [&](int at) { return fmt::format("v{}", instruction.from.at(at)); };
  if (instruction.op == Instruction::Op::cast)
    return cast_text(value(0), expression.code[instruction.from[0]].dtype, instruction.dtype);
  if (const UserFunction* user = instruction.function->user)
    return fmt::format("{}({}{})", user->name, user->row.arity > 0 ? "v" : "",
                       fmt::join(std::span(instruction.from).first(user->row.arity), ", v"));
  const Function& function = *instruction.function;
  const DType dtype = expression.code[instruction.from.at(function.arity - 1)].dtype;
  if (!is_half(dtype)) return call_text(function, dtype, {value(0), value(1), value(2)});
  if (function.computes == Computes::choice || function.yields == Yields::bits)
    return call_text(function, DType::uint16, {value(0), value(1), value(2)});
  return packed_text(
      call_text(function, DType::float32, {unpacked_text(value(0), dtype), unpacked_text(value(1), dtype)}),
      instruction.dtype);
}

}  // namespace tilecl::detail
