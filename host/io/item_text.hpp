#pragma once

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <string>

#include "host/core/halves.hpp"
#include "host/core/types.hpp"

namespace tilecl::detail {

enum class Style { text, json };

/// The shortest digits that read back as the same T, in any locale.
template <class T>
std::string item_text(T value, Style style) {
  if constexpr (std::is_same_v<T, bool>) {
    return style == Style::json ? fmt::format("{}", value) : value ? "True" : "False";
  } else if constexpr (std::is_integral_v<T>) {
    return fmt::format("{}", value);
  } else if constexpr (std::is_floating_point_v<T>) {
    const std::string digits = std::isnan(value) ? "nan" : fmt::format("{}", value);
    if (!std::isfinite(value)) return style == Style::json ? '"' + digits + '"' : digits;
    return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
  } else {
    const std::string real = item_text(value.real(), style);
    const std::string imaginary = item_text(value.imag(), style);
    if (style == Style::json) return fmt::format("[{}, {}]", real, imaginary);
    return fmt::format("{}{}{}j", real, imaginary.starts_with('-') ? "" : "+", imaginary);
  }
}

/// The number of the fewest decimal digits that rounds to that half.
inline double shortest_decimal(std::uint16_t bits, DType dtype) {
  const double value = half_value(bits, dtype);
  if (!std::isfinite(value)) return value;
  for (int decimals = 0;; ++decimals) {
    const std::string text = fmt::format("{:.{}e}", value, decimals);
    double number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    if (half_bits(number, dtype) == bits) return number;
  }
}

inline std::string item_text(const std::byte* item, DType dtype, Style style) {
  if (is_half(dtype)) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, item, sizeof bits);
    return item_text(shortest_decimal(bits, dtype), style);
  }
  return with_type(dtype, [&]<class T>(T value) {
    std::memcpy(&value, item, sizeof value);
    return item_text(value, style);
  });
}

}  // namespace tilecl::detail
