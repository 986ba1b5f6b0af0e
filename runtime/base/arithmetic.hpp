#pragma once

#include <bit>
#include <concepts>
#include <type_traits>

namespace tilecl {

template <std::integral T>
constexpr T divide_up(T count, std::type_identity_t<T> step) {
  return count / step + (count % step != 0 ? 1 : 0);
}

template <std::integral T>
constexpr T round_up(T count, std::type_identity_t<T> step) {
  return divide_up(count, step) * step;
}

/// The largest power of two that is at most `count`, but at least 1.
template <std::integral T>
constexpr T power_below(T count) {
  return count < 1 ? 1 : static_cast<T>(std::bit_floor(static_cast<std::make_unsigned_t<T>>(count)));
}

/// The smallest power of two that is at least `count`.
template <std::integral T>
constexpr T power_above(T count) {
  return static_cast<T>(std::bit_ceil(static_cast<std::make_unsigned_t<T>>(count)));
}

}  // namespace tilecl
