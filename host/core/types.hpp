#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <tilecl/dtype.hpp>

namespace tilecl::detail {

/// In the order of promotion.
enum class Kind { boolean, integer, real, complex };

inline constexpr int dtype_count = 13;

Kind kind_of(DType dtype);
bool is_unsigned(DType dtype);
inline bool is_inexact(DType dtype) { return kind_of(dtype) >= Kind::real; }
inline bool needs_fp64(DType dtype) { return dtype == DType::float64 || dtype == DType::complex128; }
inline std::int64_t item_bytes(DType dtype) { return static_cast<std::int64_t>(size_of(dtype)); }

/// The type of a complex type's parts; any other type is its own.
DType real_part(DType dtype);
/// NumPy's promote_types.
DType promote(DType a, DType b);
/// The narrowest floating-point or complex type that serves the values of `dtype`.
DType inexact(DType dtype);

std::string_view opencl_name(DType dtype);
/// The unsigned OpenCL type in which an integer type's arithmetic wraps.
std::string_view opencl_wrapping_name(DType dtype);

/// Calls `visit` with a zero of the C++ type.
template <class Visit>
decltype(auto) with_type(DType dtype, Visit&& visit) {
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
    default:                return visit(std::complex<double>{});
  }
  // clang-format on
}

void check_not_complex(std::string_view function, DType dtype);

}  // namespace tilecl::detail
