#pragma once

#include <cstdint>
#include <tilecl/dtype.hpp>

// float16 and bfloat16 on the host. kernels/lib/halves.cl does the same on a device.
namespace tilecl::detail {

/// The number that the bits of a half stand for.
float half_value(std::uint16_t bits, DType dtype);
/// The bits of the nearest half; a tie goes to the even one.
std::uint16_t half_bits(double value, DType dtype);

inline float nearest_half(double value, DType dtype) { return half_value(half_bits(value, dtype), dtype); }

}  // namespace tilecl::detail
