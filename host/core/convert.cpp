#include "host/core/convert.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "host/core/halves.hpp"
#include "host/core/refuse.hpp"

namespace tilecl::detail {
namespace {

template <class T>
constexpr bool is_complex = !std::is_arithmetic_v<T>;

template <class To, class From>
To cast_item(From value) {
  if constexpr (std::is_same_v<To, bool>) {
    return value != From{};
  } else if constexpr (is_complex<From> && !is_complex<To>) {
    return cast_item<To>(value.real());
  } else if constexpr (is_complex<To> && !is_complex<From>) {
    return To(static_cast<typename To::value_type>(value));
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Range = std::numeric_limits<To>;
    if (value >= static_cast<From>(Range::max())) return Range::max();
    if (value <= static_cast<From>(Range::min())) return Range::min();
    return std::isnan(value) ? To{} : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

template <class T>
T load_item(const std::byte* at) {
  if constexpr (std::is_same_v<T, bool>) return *at != std::byte{};
  T value{};
  std::memcpy(&value, at, sizeof value);
  return value;
}

/// An integer that no double holds gives an odd multiple of 2^11, which has the same nearest half.
template <class Integer>
double odd_double(Integer value) {
  constexpr Integer low_bits = 0x7FF;
  const auto nearest = static_cast<double>(value);
  if (std::abs(nearest) < 0x1p53 || (value & low_bits) == 0) return nearest;
  return static_cast<double>((value & ~low_bits) | (low_bits + 1));
}

void load_doubles(const std::byte* from, DType dtype, std::span<double> values) {
  const auto fill = [&]<class T>(T /*zero*/, auto to_double) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = to_double(load_item<T>(from + i * sizeof(T)));
  };
  if (is_half(dtype))
    return fill(std::uint16_t{}, [&](std::uint16_t bits) { return half_value(bits, dtype); });
  if (dtype == DType::int64) return fill(std::int64_t{}, odd_double<std::int64_t>);
  if (dtype == DType::uint64) return fill(std::uint64_t{}, odd_double<std::uint64_t>);
  convert(from, dtype, std::as_writable_bytes(values).data(), DType::float64, values.size());
}

void store_doubles(std::span<const double> values, std::byte* to, DType dtype) {
  if (!is_half(dtype)) return convert(std::as_bytes(values).data(), DType::float64, to, dtype, values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint16_t bits = half_bits(values[i], dtype);
    std::memcpy(to + i * sizeof bits, &bits, sizeof bits);
  }
}

void convert_through_doubles(const std::byte* from, DType from_type, std::byte* to, DType to_type,
                             std::size_t count) {
  std::array<double, 64> block{};
  for (std::size_t first = 0; first < count; first += block.size()) {
    const std::span values(block.data(), std::min(block.size(), count - first));
    load_doubles(from + first * size_of(from_type), from_type, values);
    store_doubles(values, to + first * size_of(to_type), to_type);
  }
}

}  // namespace

void convert(const std::byte* from, DType from_type, std::byte* to, DType to_type, std::size_t count) {
  if (from_type == to_type && from_type != DType::boolean) {
    if (count > 0) std::memmove(to, from, count * size_of(from_type));
    return;
  }
  if (is_half(from_type) || is_half(to_type))
    return convert_through_doubles(from, from_type, to, to_type, count);
  with_type(from_type, [&]<class From>(From /*zero*/) {
    with_type(to_type, [&]<class To>(To /*zero*/) {
      for (std::size_t i = 0; i < count; ++i) {
        const To value = cast_item<To>(load_item<From>(from + i * sizeof(From)));
        std::memcpy(to + i * sizeof(To), &value, sizeof(To));
      }
    });
  });
}

Scalar cast(const Scalar& value, DType dtype) {
  Scalar result{dtype};
  convert(value.bytes.data(), value.dtype, result.bytes.data(), dtype, 1);
  return result;
}

Number number_of(const Scalar& value) {
  if (is_half(value.dtype)) return number_of(cast(value, DType::float32));
  return with_type(value.dtype,
                   [&]<class T>(T /*zero*/) { return Number(load_item<T>(value.bytes.data())); });
}

DType default_type(const Number& number) {
  return std::visit([]<class T>(const T& /*value*/) { return dtype_of<T>(); }, number.value());
}

Kind kind_of(const Number& number) { return kind_of(default_type(number)); }

bool fits(const Number& number, DType dtype) {
  if (kind_of(number) != Kind::integer || kind_of(dtype) != Kind::integer) return true;
  if (default_type(number) == DType::uint64) return dtype == DType::uint64;
  const auto value = as<std::int64_t>(number);
  const int bits = static_cast<int>(size_of(dtype)) * 8;
  if (is_unsigned(dtype)) return value >= 0 && (bits == 64 || value >> bits == 0);
  return (value < 0 ? ~value : value) >> (bits - 1) == 0;
}

Scalar scalar_of(const Number& number, DType dtype) {
  if (!fits(number, dtype)) {
    refuse(ErrorCause::overflow, "the number {} is out of range for {}; cast the array to a wider type",
           number_text(number), name_of(dtype));
  }
  Scalar plain{default_type(number)};
  std::visit([&](const auto& value) { std::memcpy(plain.bytes.data(), &value, sizeof value); },
             number.value());
  return cast(plain, dtype);
}

std::string number_text(const Number& number) {
  return std::visit(
      []<class T>(const T& value) -> std::string {
        if constexpr (std::is_same_v<T, bool>) {
          return value ? "True" : "False";
        } else if constexpr (is_complex<T>) {
          return fmt::format("({}{:+}j)", value.real(), value.imag());
        } else {
          return fmt::format("{}", value);
        }
      },
      number.value());
}

}  // namespace tilecl::detail
