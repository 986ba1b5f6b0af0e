#include "host/ops/elementwise/elementwise.hpp"

#include <algorithm>
#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>

#include "host/graph/fuse.hpp"
#include "host/graph/node.hpp"
#include "host/ops/elementwise/bits.hpp"
#include "host/ops/elementwise/functions.hpp"
#include "host/ops/elementwise/plain.hpp"
#include "host/ops/elementwise/wide_integers.hpp"

namespace tilecl {
namespace detail {
namespace {

bool is_integer_array(const Operand& x) {
  return x.array() != nullptr && kind_of(x.array()->dtype()) <= Kind::integer;
}

/// Integers compare exactly, also where no type holds both sides.
std::optional<Array> compare_integers(const Function& function, std::span<const Operand> operands) {
  for (const int side : {0, 1}) {
    const Operand& other = operands[1 - side];
    if (!is_integer_array(operands[side])) continue;
    const Array& x = *operands[side].array();
    const auto outcome = [&](const Number& mine, const Number& theirs) {
      return compute_plain(function, side == 0 ? std::array{mine, theirs} : std::array{theirs, mine});
    };
    if (other.number() != nullptr && !fits(*other.number(), x.dtype())) {
      return full(x.context(), x.shape(), outcome(0, *other.number()));
    }
    if (other.number() != nullptr && kind_of(*other.number()) == Kind::real &&
        !engine_of(x)->precision().has_fp64()) {
      // float32 would round both sides, so each item is placed below, at or above the number's floor instead.
      const double floor = std::floor(as<double>(*other.number()));
      if (!(std::abs(floor) < 0x1p63)) return full(x.context(), x.shape(), outcome(0, *other.number()));
      const auto whole = static_cast<std::int64_t>(floor);
      return where(x == whole, outcome(floor, *other.number()),
                   where(x < whole, outcome(0, 1), outcome(1, 0)));
    }
    const bool is_signed = x.dtype() != DType::boolean && !is_unsigned(x.dtype());
    if (is_signed && other.array() != nullptr && other.array()->dtype() == DType::uint64) {
      std::array<Operand, 2> both{other, other};
      both.at(side) = cast(x, DType::uint64);
      return where(x < 0, outcome(-1, 0), fuse(function, both));
    }
  }
  return std::nullopt;
}

/// Common plain exponents are exact and far cheaper without pow().
std::optional<Array> simple_power(const Function& function, std::span<const Operand> operands) {
  const Number* exponent = operands[1].number();
  if (exponent == nullptr || kind_of(*exponent) == Kind::complex) return std::nullopt;
  Array base =
      cast(*operands[0].array(),
           engine_of(*operands[0].array())->precision().by_default(computing_type(function, operands)));
  const auto power = as<double>(*exponent);
  if (power < 0 && !is_inexact(base.dtype())) {
    refuse("'**' does not take integers to the negative power {}; write it as a float, such as {:.1f}", power,
           power);
  }
  if (power == 1) return base;
  if (power == 2) return base * base;
  if (power == 0.5) return sqrt(base);
  if (power == -1) return 1 / base;
  if (power != 3) return std::nullopt;
  const Array wide = widened_halves(base);
  return rounded_to_half(wide * wide * wide, base.dtype());
}

/// In integer arithmetic, which loses no digits.
Operand rounded_integers(const Operand& x, DType dtype, int digits) {
  constexpr int most_digits = 18;
  const Operand wide =
      x.array() != nullptr ? cast(*x.array(), dtype == DType::uint64 ? dtype : DType::int64) : x;
  const Operand unit = compute("power", {10, std::min(digits, most_digits)});
  const Operand below = compute("floor_divide", {wide, unit});
  // An odd quotient tips a half upwards.
  const Operand excess = compute("add", {compute("multiply", {compute("remainder", {wide, unit}), 2}),
                                         compute("bitwise_and", {below, 1})});
  const Operand nearest = compute("add", {below, compute("greater", {excess, unit})});
  const Operand result = compute("multiply", {nearest, digits > most_digits ? 0 : unit});
  return result.array() != nullptr ? cast(*result.array(), dtype) : result;
}

/// Dividing by a power of two gives the same bits as multiplying by its inverse, which is several times
/// faster.
std::optional<Array> simple_quotient(std::span<const Operand> operands) {
  const Number* divisor = operands[1].number();
  if (divisor == nullptr || kind_of(*divisor) == Kind::complex ||
      kind_of(operands[0].array()->dtype()) != Kind::real)
    return std::nullopt;
  // The type has to hold both the divisor and its inverse.
  const int farthest_exponent = operands[0].array()->dtype() == DType::float16 ? 14 : 100;
  int exponent = 0;
  if (std::abs(std::frexp(as<double>(*divisor), &exponent)) != 0.5 || std::abs(exponent) > farthest_exponent)
    return std::nullopt;
  return fuse(elementwise_function("multiply"),
              std::array<Operand, 2>{operands[0], 1 / as<double>(*divisor)});
}

/// A step in float32 would be rounded away.
std::optional<Array> step_of_halves(const Function& function, std::span<const Operand> operands) {
  const DType dtype = computing_type(function, operands);
  if (!is_half(dtype)) return std::nullopt;
  const Context context = operands[operands[0].array() != nullptr ? 0 : 1].array()->context();
  const auto typed = [&](const Operand& x) {
    return x.array() != nullptr ? cast(*x.array(), dtype) : full(context, {}, x, dtype);
  };
  return next_half(typed(operands[0]), typed(operands[1]));
}

Array array_result(std::string_view name, const Operand& result) {
  if (result.array() == nullptr) refuse("{}: at least one operand has to be an array", name);
  return *result.array();
}

}  // namespace

Operand compute(const Function& function, std::span<const Operand> operands) {
  if (std::ranges::all_of(operands, [](const Operand& x) { return x.number() != nullptr; })) {
    std::vector<Number> numbers;
    for (const Operand& operand : operands) numbers.push_back(*operand.number());
    return compute_plain(function, numbers);
  }
  std::optional<Array> result;
  if (function.arity == 2 && function.yields == Yields::boolean)
    result = compare_integers(function, operands);
  if (function.name == "power") result = simple_power(function, operands);
  if (function.name == "divide") result = simple_quotient(operands);
  if (function.name == "nextafter") result = step_of_halves(function, operands);
  if (!result) result = compute_on_wide_integers(function, operands);
  return result ? *result : fuse(function, operands);
}

Operand compute(std::string_view name, std::initializer_list<Operand> operands) {
  return compute(elementwise_function(name), operands);
}

Array call(std::string_view name, std::initializer_list<Operand> operands) {
  return array_result(name, compute(name, operands));
}

Operand rounded(const Operand& x, int decimals) {
  const DType dtype = x.array() != nullptr ? x.array()->dtype() : default_type(*x.number());
  if (!is_inexact(dtype)) return decimals >= 0 ? x : rounded_integers(x, dtype, -std::max(decimals, -100));
  if (decimals == 0) return compute("rint", {x});
  // The scaled items would overflow a half.
  if (is_half(dtype)) return cast(*rounded(widened_halves(*x.array()), decimals).array(), dtype);
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  const Operand whole = compute("rint", {compute(decimals > 0 ? "multiply" : "divide", {x, scale})});
  return compute(decimals > 0 ? "divide" : "multiply", {whole, scale});
}

Operand clipped(const Operand& x, const std::optional<Operand>& low, const std::optional<Operand>& high) {
  // A bound that lies outside an integer type on its own side bounds nothing.
  const auto bounds = [&](const std::optional<Operand>& bound, bool is_low) {
    if (!bound) return false;
    if (x.array() == nullptr || bound->number() == nullptr || fits(*bound->number(), x.array()->dtype()))
      return true;
    return (as<double>(*bound->number()) < 0) != is_low;
  };
  const Operand raised = bounds(low, true) ? compute("maximum", {x, *low}) : x;
  return bounds(high, false) ? compute("minimum", {raised, *high}) : raised;
}

}  // namespace detail

Array astype(const Array& x, DType dtype) {
  return detail::cast(x, detail::engine_of(x)->precision().required(dtype, "cast"));
}

Array round(const Array& x, int decimals) { return *detail::rounded(x, decimals).array(); }

Array clip(const Operand& x, const std::optional<Operand>& low, const std::optional<Operand>& high) {
  return detail::array_result("clip", detail::clipped(x, low, high));
}

}  // namespace tilecl
