#include "host/ops/elementwise/plain.hpp"

#include <algorithm>
#include <limits>

#include "host/core/convert.hpp"
#include "host/core/refuse.hpp"

namespace tilecl::detail {
namespace {

Wide wide(const Number& number) {
  if (default_type(number) == DType::uint64) return as<std::uint64_t>(number);
  return as<std::int64_t>(number);
}

Number narrowed(Wide value, const Function& function, const Number& a, const Number& b) {
  if (value < std::numeric_limits<std::int64_t>::min() || value > std::numeric_limits<std::uint64_t>::max()) {
    refuse(ErrorCause::overflow,
           "'{}' of {}{} passes the limit of 64-bit integers; write one number as a float", function.label(),
           number_text(a), function.arity == 2 ? " and " + number_text(b) : "");
  }
  return value < 0 ? Number(static_cast<std::int64_t>(value)) : Number(static_cast<std::uint64_t>(value));
}

}  // namespace

Number compute_plain(const Function& function, std::span<const Number> operands) {
  if (function.computes == Computes::choice) {
    const Number& chosen = operands[as<bool>(operands[0]) ? 1 : 2];
    const Kind kind = std::max(kind_of(operands[1]), kind_of(operands[2]));
    if (kind == kind_of(chosen)) return chosen;
    return number_of(scalar_of(chosen, promote(default_type(operands[1]), default_type(operands[2]))));
  }
  const Number& a = operands.front();
  const Number& b = operands.back();
  const Kind kind = std::max(kind_of(a), kind_of(b));
  const bool is_test = function.yields == Yields::boolean;
  const PlainForm& form = function.plain;

  if (kind <= Kind::integer && form.integer != nullptr) {
    if (const std::optional<Wide> result = form.integer(wide(a), wide(b))) {
      // & | ^ ~ and the extremes keep bools bools; arithmetic counts them, as Python's does.
      const bool is_extreme = function.name == "minimum" || function.name == "maximum";
      const bool is_logic = kind == Kind::boolean && function.computes == Computes::promoted &&
                            (form.complex == nullptr || is_extreme);
      return is_test || is_logic ? Number((*result & 1) != 0) : narrowed(*result, function, a, b);
    }
  }
  if (kind <= Kind::real && form.real != nullptr) {
    const double result = form.real(as<double>(a), as<double>(b));
    return is_test ? Number(result != 0) : Number(result);
  }
  if (form.complex == nullptr) refuse_type(function, kind == Kind::real ? DType::float64 : DType::complex128);
  const auto result = form.complex(as<std::complex<double>>(a), as<std::complex<double>>(b));
  if (is_test) return result.real() != 0;
  return function.yields == Yields::real ? Number(result.real()) : Number(result);
}

}  // namespace tilecl::detail
