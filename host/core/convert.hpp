#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <tilecl/number.hpp>

#include "host/core/types.hpp"

namespace tilecl::detail {

/// Casts items on their way into or out of the library, exactly as a kernel would. No alignment is needed.
void convert(const std::byte* from, DType from_type, std::byte* to, DType to_type, std::size_t count);

/// One typed item.
struct Scalar {
  DType dtype = DType::boolean;
  alignas(16) std::array<std::byte, 16> bytes{};
};

Scalar cast(const Scalar& value, DType dtype);
Number number_of(const Scalar& value);

Kind kind_of(const Number& number);
/// The type that NumPy gives a number that meets no array.
DType default_type(const Number& number);
/// False only for an integer outside an integer type's range.
bool fits(const Number& number, DType dtype);
/// Refuses a number that does not fit.
Scalar scalar_of(const Number& number, DType dtype);

template <Element T>
T as(const Number& number) {
  T result{};
  std::visit(
      [&]<class From>(const From& value) {
        if constexpr (std::is_same_v<From, T> || (std::is_integral_v<From> && std::is_arithmetic_v<T>)) {
          result = static_cast<T>(value);
        } else {
          convert(reinterpret_cast<const std::byte*>(&value), dtype_of<From>(),
                  reinterpret_cast<std::byte*>(&result), dtype_of<T>(), 1);
        }
      },
      number.value());
  return result;
}

/// As Python writes it.
std::string number_text(const Number& number);

}  // namespace tilecl::detail
