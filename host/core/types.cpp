#include "host/core/types.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "host/core/refuse.hpp"
#include "runtime/base/text.hpp"

namespace tilecl {
namespace {

using detail::Kind;

struct TypeRow {
  std::string_view name;
  std::string_view opencl;
  Kind kind;
  std::size_t bytes;
};

constexpr std::array<TypeRow, detail::dtype_count> type_rows{{
    {"bool", "uchar", Kind::boolean, 1},
    {"int8", "char", Kind::integer, 1},
    {"int16", "short", Kind::integer, 2},
    {"int32", "int", Kind::integer, 4},
    {"int64", "long", Kind::integer, 8},
    {"uint8", "uchar", Kind::integer, 1},
    {"uint16", "ushort", Kind::integer, 2},
    {"uint32", "uint", Kind::integer, 4},
    {"uint64", "ulong", Kind::integer, 8},
    {"float32", "float", Kind::real, 4},
    {"float64", "double", Kind::real, 8},
    {"complex64", "float2", Kind::complex, 8},
    {"complex128", "double2", Kind::complex, 16},
}};

const TypeRow& row_of(DType dtype) { return type_rows.at(static_cast<std::size_t>(dtype)); }

}  // namespace

std::string_view name_of(DType dtype) { return row_of(dtype).name; }

std::size_t size_of(DType dtype) { return row_of(dtype).bytes; }

DType dtype_named(std::string_view name) {
  if (name == "int") return DType::int64;
  if (name == "float") return DType::float64;
  if (name == "complex") return DType::complex128;
  const auto* row = std::ranges::find(type_rows, name, &TypeRow::name);
  if (row != type_rows.end()) return static_cast<DType>(row - type_rows.begin());
  std::vector<std::string> names(type_rows.size());
  std::ranges::transform(type_rows, names.begin(),
                         [](const TypeRow& known) { return std::string(known.name); });
  detail::refuse("unknown type '{}' (the types are {}){}", name, fmt::join(names, ", "),
                 runtime::suggestion(name, names));
}

namespace detail {

Kind kind_of(DType dtype) { return row_of(dtype).kind; }

bool is_unsigned(DType dtype) { return dtype >= DType::uint8 && dtype <= DType::uint64; }

DType real_part(DType dtype) {
  if (kind_of(dtype) != Kind::complex) return dtype;
  return dtype == DType::complex64 ? DType::float32 : DType::float64;
}

DType inexact(DType dtype) {
  if (is_inexact(dtype)) return dtype;
  return size_of(dtype) <= 2 ? DType::float32 : DType::float64;
}

DType promote(DType a, DType b) {
  if (a > b) std::swap(a, b);
  if (a == b || a == DType::boolean) return b;
  if (is_inexact(b)) {
    const bool wide = needs_fp64(inexact(a)) || needs_fp64(b);
    if (kind_of(b) == Kind::complex) return wide ? DType::complex128 : DType::complex64;
    return wide ? DType::float64 : DType::float32;
  }
  if (is_unsigned(a) == is_unsigned(b)) return b;
  // A signed and an unsigned integer need a signed type that is wider than the unsigned one.
  if (b == DType::uint64) return DType::float64;
  return std::max(a, b == DType::uint8 ? DType::int16 : b == DType::uint16 ? DType::int32 : DType::int64);
}

void check_not_complex(std::string_view function, DType dtype) {
  if (kind_of(dtype) == Kind::complex)
    refuse("{} does not take {}; take real(), imag() or abs() first", function, name_of(dtype));
}

std::string_view opencl_name(DType dtype) { return row_of(dtype).opencl; }

std::string_view opencl_wrapping_name(DType dtype) { return size_of(dtype) == 8 ? "ulong" : "uint"; }

}  // namespace detail
}  // namespace tilecl
