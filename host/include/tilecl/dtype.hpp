#pragma once

#include <tilecl/export.h>

#include <complex>
#include <cstddef>
#include <string_view>
#include <type_traits>

namespace tilecl {

/// The type of an array's items.
enum class DType {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  complex64,
  complex128,
  // C++20 has no such types. Read their items as floats, or as bytes.
  float16,   ///< IEEE 754's binary16.
  bfloat16,  ///< The upper half of a float32.
};

/// NumPy's name for the type, such as "float32" or "bool".
TILECL_API std::string_view name_of(DType dtype);
/// The inverse of name_of().
TILECL_API DType dtype_named(std::string_view name);
/// Bytes in one item.
TILECL_API std::size_t size_of(DType dtype);

/// A C++ type that an array can hold.
template <class T>
concept Element = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::is_same_v<T, std::complex<float>> ||
                  std::is_same_v<T, std::complex<double>>;

template <Element T>
constexpr DType dtype_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return DType::boolean;
  } else if constexpr (std::is_integral_v<T>) {
    constexpr bool is_signed = std::is_signed_v<T>;
    if (sizeof(T) == 1) return is_signed ? DType::int8 : DType::uint8;
    if (sizeof(T) == 2) return is_signed ? DType::int16 : DType::uint16;
    if (sizeof(T) == 4) return is_signed ? DType::int32 : DType::uint32;
    return is_signed ? DType::int64 : DType::uint64;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? DType::float32 : DType::float64;
  } else {
    return sizeof(T) == 8 ? DType::complex64 : DType::complex128;
  }
}

}  // namespace tilecl
