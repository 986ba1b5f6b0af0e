#include "host/ops/user/kernel_members.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace tilecl::detail {
namespace {

std::string member_name(DType dtype) {
  return is_inexact(dtype) ? std::string(name_of(real_part(dtype)))
                           : fmt::format("int{}", 8 * size_of(dtype));
}

/// The bytes of a value whose scalars are all -3. A flat list initialises nested members too, and padding is
/// 0.
std::vector<std::uint8_t> marked_value(const ProgramState& program, const std::string& type,
                                       std::int64_t size) {
  constexpr std::int64_t most_bytes = 4096;
  std::vector<std::uint8_t> bytes(std::min(size, most_bytes));
  // The typedefs come first, as the source may have macros of any name.
  constexpr std::string_view text = R"(#pragma clang diagnostic ignored "-Weverything"
typedef uchar tilecl_byte;
typedef uint tilecl_index;
{}
__constant {} tilecl_marked = {{{}}};
__kernel void tilecl_probe(__global tilecl_byte* tilecl_bytes) {{
  for (tilecl_index tilecl_at = 0; tilecl_at < {}; ++tilecl_at)
    tilecl_bytes[tilecl_at] = ((volatile __constant tilecl_byte*)&tilecl_marked)[tilecl_at];
}}
)";
  program.probe(fmt::format(text, program.source.text, type, fmt::join(std::vector(bytes.size(), -3), ", "),
                            bytes.size()),
                std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

/// -3 has another pattern in each type.
std::set<std::string> types_of_marks(const std::vector<std::uint8_t>& bytes) {
  std::set<std::string> names;
  for (auto at = bytes.begin(); at != bytes.end(); ++at) {
    if (*at == 0xFD) {
      const auto end = std::find_if(at + 1, bytes.end(), [](std::uint8_t byte) { return byte != 0xFF; });
      names.insert(fmt::format("int{}", 8 * (end - at)));
    }
    if (*at == 0x01) names.emplace("int8");
    if (*at == 0xC2) names.emplace("float16");
    if (*at == 0x40) names.emplace("float32");
    if (*at == 0x08) names.emplace("float64");
  }
  return names;
}

/// Empty if the compiler cannot tell.
std::vector<std::uint8_t> marks_of_type(const ProgramState& program, const TypedParameter& parameter) {
  const std::string type = parameter.type.substr(0, parameter.type.find_last_not_of("* ") + 1);
  // A half has no members, and what a typedef of a pointer points to has no name.
  if (type == "half" || (parameter.is_buffer() && !parameter.type.ends_with('*'))) return {};
  try {
    return guarded([&] { return marked_value(program, type, parameter.item.bytes); });
  } catch (const Error& error) {
    // Not every struct can be initialised so, and a notice is not worth a refusal.
    if (error.kind() != ErrorKind::usage) throw;
    return {};
  }
}

std::set<std::string> member_names(const ProgramState& program, const TypedParameter& parameter) {
  if (parameter.item.scalar) return {member_name(*parameter.item.scalar)};
  return types_of_marks(marks_of_type(program, parameter));
}

/// Records that NumPy has packed lack a struct's padding.
std::string record_mismatch(const CType& type, const Array& x) {
  if (type.scalar || x.ndim() < 2 || x.shape().back() % type.bytes == 0) return {};
  std::int64_t row_bytes = 1;
  for (std::size_t axis = x.shape().size(); row_bytes < type.bytes && axis-- > 1;)
    row_bytes *= x.shape()[axis];
  if (row_bytes == type.bytes) return {};
  return fmt::format(
      "its rows have {} bytes, but the parameter's type has {}; if they are records, give them "
      "the struct's padding, as NumPy's align=True does",
      x.shape().back(), type.bytes);
}

}  // namespace

StructMarks marks_of(DType dtype) {
  StructMarks marks(size_of(dtype));
  // The kernel may take these as bool or char, and as ushort.
  if (dtype == DType::boolean || dtype == DType::bfloat16) return marks;
  const Scalar mark = scalar_of(-3, is_inexact(dtype) ? real_part(dtype) : DType::int64);
  for (std::size_t at = 0; at < marks.size(); ++at)
    marks[at] = std::to_integer<std::uint8_t>(mark.bytes.at(at % size_of(real_part(dtype))));
  return marks;
}

std::string MemberTypes::mismatch(const ProgramState& program, const TypedParameter& parameter,
                                  const StructMarks& given) {
  if (parameter.item.scalar) return {};
  if (!marks_) marks_ = marks_of_type(program, parameter);
  for (std::size_t at = 0; at < std::min(given.size(), marks_->size()); ++at) {
    if (given[at].value_or((*marks_)[at]) == (*marks_)[at]) continue;
    return fmt::format(
        "near byte {}, its fields have other places or types than the struct's members; "
        "a member such as a float4 needs {{\"vector\": ...}}",
        at);
  }
  return {};
}

std::string MemberTypes::mismatch(const ProgramState& program, const TypedParameter& parameter,
                                  const Array& x) {
  const DType given = x.dtype();
  if (parameter.item.is_spelt_out || parameter.item.bytes == 0) return {};
  if (given == DType::uint8) return record_mismatch(parameter.item, x);
  if (!names_) names_ = member_names(program, parameter);
  if (names_->size() == names_->count(member_name(given))) return {};
  return fmt::format(
      "the array holds {}, but the parameter's type holds {}, so the kernel takes its bytes for other "
      "numbers; {}",
      name_of(given), fmt::join(*names_, " and "),
      names_->size() == 1
          ? fmt::format("unless that is meant, pass an array of {} with a row for each value",
                        *names_->begin())
          : "unless that is meant, pass records as rows of uint8, or each member as an array of its own");
}

}  // namespace tilecl::detail
