#include "host/core/halves.hpp"

#include <Eigen/Core>
#include <bit>
#include <cmath>

namespace tilecl::detail {
namespace {

/// Of two floats around the value it gives the odd one, so that rounding it again is as good as rounding
/// once.
float odd_float(double value) {
  const auto nearest = static_cast<float>(value);
  const auto bits = std::bit_cast<std::uint32_t>(nearest);
  if (bits % 2 == 1 || nearest == value || std::isnan(value)) return nearest;
  return std::bit_cast<float>(std::abs(value) > std::abs(nearest) ? bits + 1 : bits - 1);
}

}  // namespace

float half_value(std::uint16_t bits, DType dtype) {
  return dtype == DType::float16 ? static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(bits))
                                 : static_cast<float>(Eigen::numext::bit_cast<Eigen::bfloat16>(bits));
}

std::uint16_t half_bits(double value, DType dtype) {
  const float odd = odd_float(value);
  return dtype == DType::float16 ? Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(odd))
                                 : Eigen::numext::bit_cast<std::uint16_t>(Eigen::bfloat16(odd));
}

}  // namespace tilecl::detail
