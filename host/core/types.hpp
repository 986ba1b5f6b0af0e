#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>

#include "tilecl/dtype.hpp"

namespace tilecl::detail {

/// A higher kind can stand for the values of a lower one.
enum class Kind { boolean, integer, real, complex };

/// All that the library knows of a type. Code asks these, and never compares the numbers of DType.
struct TypeTraits {
  DType dtype;
  std::string_view name;
  Kind kind;
  int bytes;
  bool is_unsigned;
  int digits;                 ///< The bits of a value without its sign, or of a float's significand.
  int exponent_bits;          ///< Of a float, or of each part of a complex number.
  std::string_view stored;    ///< The OpenCL type of an item in a buffer.
  std::string_view computed;  ///< The OpenCL type of its arithmetic, which for integers wraps.
  DType accumulated;          ///< The type in which a sum or a product is kept.
  DType real_part;
};

// clang-format off
inline constexpr auto all_types = std::to_array<TypeTraits>({
  {DType::boolean,    "bool",       Kind::boolean, 1,  false, 1,  0,  "uchar",   "uint",    DType::int64,      DType::boolean},
  {DType::int8,       "int8",       Kind::integer, 1,  false, 7,  0,  "char",    "uint",    DType::int64,      DType::int8},
  {DType::int16,      "int16",      Kind::integer, 2,  false, 15, 0,  "short",   "uint",    DType::int64,      DType::int16},
  {DType::int32,      "int32",      Kind::integer, 4,  false, 31, 0,  "int",     "uint",    DType::int64,      DType::int32},
  {DType::int64,      "int64",      Kind::integer, 8,  false, 63, 0,  "long",    "ulong",   DType::int64,      DType::int64},
  {DType::uint8,      "uint8",      Kind::integer, 1,  true,  8,  0,  "uchar",   "uint",    DType::uint64,     DType::uint8},
  {DType::uint16,     "uint16",     Kind::integer, 2,  true,  16, 0,  "ushort",  "uint",    DType::uint64,     DType::uint16},
  {DType::uint32,     "uint32",     Kind::integer, 4,  true,  32, 0,  "uint",    "uint",    DType::uint64,     DType::uint32},
  {DType::uint64,     "uint64",     Kind::integer, 8,  true,  64, 0,  "ulong",   "ulong",   DType::uint64,     DType::uint64},
  {DType::float32,    "float32",    Kind::real,    4,  false, 24, 8,  "float",   "float",   DType::float32,    DType::float32},
  {DType::float64,    "float64",    Kind::real,    8,  false, 53, 11, "double",  "double",  DType::float64,    DType::float64},
  {DType::complex64,  "complex64",  Kind::complex, 8,  false, 24, 8,  "float2",  "float2",  DType::complex64,  DType::float32},
  {DType::complex128, "complex128", Kind::complex, 16, false, 53, 11, "double2", "double2", DType::complex128, DType::float64},
  {DType::float16,    "float16",    Kind::real,    2,  false, 11, 5,  "ushort",  "float",   DType::float32,    DType::float16},
  {DType::bfloat16,   "bfloat16",   Kind::real,    2,  false, 8,  8,  "ushort",  "float",   DType::float32,    DType::bfloat16},
});
// clang-format on

inline constexpr auto traits_by_number = [] {
  std::array<const TypeTraits*, all_types.size()> rows{};
  for (const TypeTraits& row : all_types) rows.at(static_cast<std::size_t>(row.dtype)) = &row;
  return rows;
}();

constexpr const TypeTraits& traits_of(DType dtype) {
  return *traits_by_number.at(static_cast<std::size_t>(dtype));
}

constexpr Kind kind_of(DType dtype) { return traits_of(dtype).kind; }
constexpr bool is_unsigned(DType dtype) { return traits_of(dtype).is_unsigned; }
constexpr bool is_inexact(DType dtype) { return kind_of(dtype) >= Kind::real; }
constexpr std::int64_t item_bytes(DType dtype) { return traits_of(dtype).bytes; }
constexpr DType real_part(DType dtype) { return traits_of(dtype).real_part; }
constexpr bool needs_fp64(DType dtype) { return real_part(dtype) == DType::float64; }
constexpr std::string_view opencl_name(DType dtype) { return traits_of(dtype).stored; }

/// The halves are float16 and bfloat16. Kernels hold their bits, and only generated code computes with them.
constexpr bool is_half(DType dtype) { return kind_of(dtype) == Kind::real && item_bytes(dtype) == 2; }
/// float32 for a half, and any other type as it is.
constexpr DType widened_half(DType dtype) { return is_half(dtype) ? DType::float32 : dtype; }

/// NumPy's promote_types: the narrowest type of the lowest kind that holds the values of both.
DType promote(DType a, DType b);
/// NumPy's "same_kind" rule: whether the cast keeps the kind of number or raises it, signs included.
constexpr bool casts_within_kind(DType from, DType to) {
  return kind_of(from) <= kind_of(to) &&
         !(is_unsigned(to) && kind_of(from) == Kind::integer && !is_unsigned(from));
}

/// The narrowest floating-point or complex type that serves the values of `dtype`; for integers, no half.
DType inexact(DType dtype);
/// The unsigned integer type of that size, which is 1, 2, 4 or 8.
DType unsigned_type(std::int64_t bytes);
/// The bits of a real floating-point type's positive infinity.
std::uint64_t infinity_bits(DType dtype);
/// The largest finite number of a floating-point type, or of a complex one's parts.
double largest_finite(DType dtype);

/// Calls `visit` with a zero of the C++ type. A half has none, so convert() it first.
template <class Visit>
decltype(auto) with_type(DType dtype, Visit&& visit) {
  // Without a default, the compiler names a type that is missing here.
  // clang-format off
  switch (dtype) {
    case DType::boolean:    return visit(bool{});
    case DType::int8:       return visit(std::int8_t{});
    case DType::int16:      return visit(std::int16_t{});
    case DType::int32:      return visit(std::int32_t{});
    case DType::int64:      return visit(std::int64_t{});
    case DType::uint8:      return visit(std::uint8_t{});
    case DType::uint16:     return visit(std::uint16_t{});
    case DType::uint32:     return visit(std::uint32_t{});
    case DType::uint64:     return visit(std::uint64_t{});
    case DType::float32:    return visit(float{});
    case DType::float64:    return visit(double{});
    case DType::complex64:  return visit(std::complex<float>{});
    case DType::float16:
    case DType::bfloat16:   throw std::logic_error("float16 and bfloat16 have no C++ type");
    case DType::complex128: break;
  }
  // clang-format on
  return visit(std::complex<double>{});
}

void check_not_complex(std::string_view function, DType dtype);

}  // namespace tilecl::detail
