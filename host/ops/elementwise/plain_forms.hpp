#pragma once

#include <algorithm>
#include <cmath>

#include "host/core/function.hpp"

// Python's arithmetic on plain numbers, for the rows of function_rows.inc.
namespace tilecl::detail::plain {

using Complex = std::complex<double>;
using Whole = std::optional<Wide>;

/// Stands for any result that is too large to be a plain integer.
inline constexpr Wide overflow = Wide{1} << 100;

// Each turns a lambda without captures into the forms that it serves.
template <class Form>
constexpr PlainForm on_integers(Form /*form*/) {
  return {[](Wide a, Wide b) { return Whole(Form{}(a, b)); }};
}
template <class Form>
constexpr PlainForm on_floats(Form /*form*/, Whole (*integer)(Wide, Wide) = nullptr) {
  return {integer, [](double a, double b) { return static_cast<double>(Form{}(a, b)); },
          [](Complex a, Complex b) { return Complex(Form{}(a, b)); }};
}
template <class Form>
constexpr PlainForm on_all(Form form) {
  return on_floats(form, on_integers(form).integer);
}

inline bool is_nan(Wide /*a*/) { return false; }
inline bool is_nan(double a) { return std::isnan(a); }
inline bool is_nan(Complex a) { return std::isnan(a.real()) || std::isnan(a.imag()); }

/// Real parts come before imaginary ones, as in NumPy.
inline bool is_less(auto a, auto b) { return a < b; }
inline bool is_less(Complex a, Complex b) {
  return !is_nan(a) && !is_nan(b) && std::pair(a.real(), a.imag()) < std::pair(b.real(), b.imag());
}

/// The order of minimum and maximum, in which -0 is below +0.
inline bool is_above(auto a, auto b) { return is_less(b, a); }
inline bool is_above(double a, double b) { return a > b || (a == b && !std::signbit(a)); }

inline Wide magnitude(Wide a) { return a < 0 ? -a : a; }
inline double magnitude(double a) { return std::abs(a); }
inline double magnitude(Complex a) { return std::abs(a); }

inline Wide direction(Wide a) { return std::clamp<Wide>(a, -1, 1); }
inline double direction(double a) { return a == 0 ? 0 : std::isnan(a) ? a : std::copysign(1.0, a); }
inline Complex direction(Complex a) {
  if (std::isinf(a.real()) != std::isinf(a.imag()))
    return std::isinf(a.real()) ? Complex(direction(a.real()), 0) : Complex(0, direction(a.imag()));
  return a == Complex{} ? a : a / std::abs(a);
}

/// std::lgamma() is not safe for threads.
inline double log_gamma(double a, double /*b*/) {
  int sign = 0;
  return std::isinf(a) ? a : lgamma_r(a, &sign);
}

inline Whole unchanged(Wide a, Wide /*b*/) { return a; }

inline Whole times(Wide a, Wide b) {
  Wide product = 0;
  return __builtin_mul_overflow(a, b, &product) ? overflow : product;
}

inline Whole modulo(Wide a, Wide b) { return b == 0 ? 0 : (a % b + b) % b; }
inline Whole floor_quotient(Wide a, Wide b) { return b == 0 ? 0 : (a - *modulo(a, b)) / b; }

inline double real_modulo(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

inline double real_floor_quotient(double a, double b) {
  if (b == 0) return a / b;
  const double rest = std::fmod(a, b);
  const double quotient = std::rint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
  return quotient == 0 ? std::copysign(0.0, a / b) : quotient;
}

inline Whole whole_power(Wide base, Wide exponent) {
  if (exponent < 0) return std::nullopt;
  // Beyond this only the exponent's parity can matter.
  if (exponent > 128) exponent = 128 + exponent % 2;
  Wide result = 1;
  for (; exponent > 0 && magnitude(result) < overflow; --exponent) result = *times(result, base);
  return result;
}

inline Complex complex_power(Complex base, Complex exponent) {
  const double whole = std::rint(exponent.real());
  if (exponent != Complex(whole) || std::abs(whole) >= 100) return std::pow(base, exponent);
  Complex result = 1;
  for (int done = 0; done < std::abs(whole); ++done) result *= base;
  return whole < 0 ? 1.0 / result : result;
}

inline Complex complex_expm1(Complex a, Complex /*b*/) {
  return {std::expm1(a.real()) * std::cos(a.imag()) - 2 * std::pow(std::sin(a.imag() / 2), 2),
          std::exp(a).imag()};
}

inline Complex complex_log1p(Complex a, Complex /*b*/) {
  const Complex logarithm = std::log(a + 1.0);
  if (!(std::abs(a) < 0.5)) return logarithm;
  return {std::log1p(a.real() * (2 + a.real()) + a.imag() * a.imag()) / 2, logarithm.imag()};
}

inline Whole shift_left(Wide a, Wide count) { return count < 0 ? 0 : times(a, *whole_power(2, count)); }
inline Whole shift_right(Wide a, Wide count) { return a >> (count < 0 || count > 64 ? 64 : count); }

}  // namespace tilecl::detail::plain
