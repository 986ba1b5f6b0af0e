#include "host/core/types.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "host/core/refuse.hpp"
#include "runtime/base/text.hpp"

namespace tilecl {
std::string_view name_of(DType dtype) { return detail::traits_of(dtype).name; }

std::size_t size_of(DType dtype) { return detail::traits_of(dtype).bytes; }

DType dtype_named(std::string_view name) {
  if (name == "int") return DType::int64;
  if (name == "float") return DType::float64;
  if (name == "complex") return DType::complex128;
  std::vector<std::string> names;
  for (const detail::TypeTraits& type : detail::all_types) {
    if (type.name == name) return type.dtype;
    names.emplace_back(type.name);
  }
  detail::refuse(ErrorCause::type, "unknown type '{}' (the types are {}){}", name, fmt::join(names, ", "),
                 runtime::suggestion(name, names));
}

namespace detail {

namespace {

/// NumPy's safe casting, by which float64 holds even the integers of 64 bits.
constexpr bool holds(const TypeTraits& wide, const TypeTraits& narrow) {
  if (narrow.kind == Kind::boolean) return true;
  const int digits =
      is_inexact(wide.dtype) ? std::min(narrow.digits, traits_of(DType::float64).digits) : narrow.digits;
  return wide.kind >= narrow.kind && wide.digits >= digits && wide.exponent_bits >= narrow.exponent_bits &&
         (narrow.is_unsigned || !wide.is_unsigned);
}

constexpr auto promotions = [] {
  std::array<std::array<DType, all_types.size()>, all_types.size()> table{};
  for (const TypeTraits& a : all_types) {
    for (const TypeTraits& b : all_types) {
      const auto cost = [&](const TypeTraits& type) {
        return std::tuple(!holds(type, a) || !holds(type, b), type.kind, type.bytes);
      };
      table.at(static_cast<std::size_t>(a.dtype)).at(static_cast<std::size_t>(b.dtype)) =
          std::ranges::min_element(all_types, {}, cost)->dtype;
    }
  }
  return table;
}();

}  // namespace

DType promote(DType a, DType b) {
  return promotions.at(static_cast<std::size_t>(a)).at(static_cast<std::size_t>(b));
}

DType inexact(DType dtype) { return is_inexact(dtype) ? dtype : promote(dtype, DType::float32); }

DType unsigned_type(std::int64_t bytes) {
  const auto fits = [&](const TypeTraits& type) { return type.is_unsigned && type.bytes == bytes; };
  return all_types.at(std::ranges::find_if(all_types, fits) - all_types.begin()).dtype;
}

std::uint64_t infinity_bits(DType dtype) {
  const TypeTraits& type = traits_of(dtype);
  return ((std::uint64_t{1} << type.exponent_bits) - 1) << (type.digits - 1);
}

double largest_finite(DType dtype) {
  const TypeTraits& type = traits_of(dtype);
  return std::ldexp(1 - std::ldexp(1.0, -type.digits), 1 << (type.exponent_bits - 1));
}

void check_not_complex(std::string_view function, DType dtype) {
  if (kind_of(dtype) == Kind::complex)
    refuse(ErrorCause::type, "{} does not take {}; take real(), imag() or abs() first", function,
           name_of(dtype));
}

}  // namespace detail
}  // namespace tilecl
