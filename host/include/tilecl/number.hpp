#pragma once

#include <complex>
#include <cstdint>
#include <tilecl/dtype.hpp>
#include <variant>

namespace tilecl {

/// A plain number, like Python's: it takes the type of the array that it meets and never widens it.
class Number {
 public:
  /// std::uint64_t holds only what std::int64_t cannot.
  using Variant = std::variant<bool, std::int64_t, std::uint64_t, double, std::complex<double>>;

  template <Element T>
  Number(T value) {
    if constexpr (std::is_same_v<T, bool>) {
      value_ = value;
    } else if constexpr (std::is_integral_v<T>) {
      const auto narrow = static_cast<std::int64_t>(value);
      value_ =
          std::is_signed_v<T> || narrow >= 0 ? Variant(narrow) : Variant(static_cast<std::uint64_t>(value));
    } else if constexpr (std::is_floating_point_v<T>) {
      value_ = static_cast<double>(value);
    } else {
      value_ = std::complex<double>(value);
    }
  }

  const Variant& value() const { return value_; }

 private:
  Variant value_;
};

}  // namespace tilecl
