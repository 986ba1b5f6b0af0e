#include "host/ops/elementwise/wide_integers.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <tilecl/create.hpp>
#include <tilecl/elementwise.hpp>

#include "host/core/shape.hpp"
#include "host/graph/fuse.hpp"
#include "host/graph/node.hpp"

namespace tilecl::detail {
namespace {

DType whole_type(const Array& integers) {
  return integers.dtype() == DType::uint64 ? DType::uint64 : DType::int64;
}

Number largest_whole(const Array& integers) {
  return integers.dtype() == DType::uint64 ? Number(UINT64_MAX) : Number(INT64_MAX);
}

std::pair<Scalar, float> split_number(const Number& real, const Array& integers) {
  const DType dtype = whole_type(integers);
  const auto value = as<double>(real);
  const Scalar whole =
      scalar_of(std::isnan(value) ? largest_whole(integers) : Number(std::rint(value)), dtype);
  const double excess = value - as<double>(number_of(whole));
  // The least excess still decides a comparison.
  const double kept = excess != 0 && std::abs(excess) < FLT_MIN ? std::copysign(FLT_MIN, excess) : excess;
  return {whole, as<float>(kept)};
}

Operand negated(const Operand& x) {
  return x.array() != nullptr ? Operand(-widened(*x.array())) : Operand(-as<double>(*x.number()));
}

/// Floats of the integers' sign that add up to them exactly, the least first. Only it is not 0 below 2^24.
std::vector<Array> float_pieces(const Array& integers) {
  constexpr int digits = std::numeric_limits<float>::digits;
  const Array size = cast(abs(widened(integers)), DType::uint64);
  std::vector<Array> pieces;
  for (int low = 0; low < 8 * item_bytes(integers.dtype()); low += digits) {
    const Array piece = as_floats(size & (((std::uint64_t{1} << digits) - 1) << low));
    pieces.push_back(where(integers < 0, -piece, piece));
  }
  return pieces;
}

bool is_division(const Function& function) {
  return function.name == "remainder" || function.name == "floor_divide";
}

/// Exact for divisors that float32 holds, if they are well below the integers.
Array divided_in_pieces(const Function& function, const Array& integers, const Array& divisors) {
  const Array dividend = as_floats(integers);
  Array rest = zeros(integers.context(), {}, DType::float32);
  for (const Array& piece : float_pieces(integers)) rest = (rest + piece % divisors) % divisors;
  const Array careful = function.name == "remainder" ? rest : round((dividend - rest) / divisors);
  return where((abs(dividend) >= maximum(abs(divisors), 0x1p24)) & (divisors != 0), careful,
               fuse(function, std::array<Operand, 2>{dividend, divisors}));
}

/// Whole numbers are divided as integers.
Array wide_division(const Function& function, const Array& integers, const Split& reals,
                    bool integers_first) {
  const Array wide = cast(integers, whole_type(integers));
  const Array& divisors = integers_first ? reals.whole : wide;
  Array exact =
      as_floats(fuse(function, std::array<Operand, 2>{integers_first ? wide : reals.whole, divisors}));
  if (reals.is_whole_nonzero && integers_first) return exact;
  const Array rounded = as_floats(reals.whole) + reals.excess;
  return where((reals.excess == 0) & (divisors != 0), exact,
               integers_first ? divided_in_pieces(function, integers, rounded)
                              : fuse(function, std::array<Operand, 2>{rounded, as_floats(integers)}));
}

/// By the rules for a sum of angles.
Array wide_trigonometry(std::string_view name, const Array& integers) {
  const std::vector<Array> angles = float_pieces(integers);
  Array sine = sin(angles[0]);
  Array cosine = cos(angles[0]);
  for (const Array& angle : std::span(angles).subspan(1))
    std::tie(sine, cosine) =
        std::pair(sine * cos(angle) + cosine * sin(angle), cosine * cos(angle) - sine * sin(angle));
  return name == "sin" ? sine : name == "cos" ? cosine : sine / cosine;
}

}  // namespace

bool rounds_as_float(const Array& x) {
  return kind_of(x.dtype()) == Kind::integer && size_of(x.dtype()) >= 4 &&
         !engine_of(x)->precision().has_fp64();
}

bool rounds_beside(const Operand& integers, const Operand& other) {
  if (integers.array() == nullptr || !rounds_as_float(*integers.array())) return false;
  if (other.number() != nullptr) return kind_of(*other.number()) == Kind::real;
  const DType dtype = other.array()->dtype();
  const bool is_signed = kind_of(dtype) == Kind::integer && !is_unsigned(dtype);
  return kind_of(dtype) == Kind::real || (is_signed && integers.array()->dtype() == DType::uint64);
}

Split split(const Operand& reals, const Array& integers) {
  const DType dtype = whole_type(integers);
  if (const Number* number = reals.number()) {
    const auto [whole, excess] = split_number(*number, integers);
    return {full(integers.context(), {}, number_of(whole), dtype),
            full(integers.context(), {}, excess, DType::float32), excess == 0 && as<bool>(*number)};
  }
  const Array x = widened_halves(*reals.array());
  if (!is_inexact(x.dtype())) return {cast(maximum(x, 0), dtype), cast(minimum(x, 0), DType::float32)};
  const Array whole = where(isnan(x), largest_whole(integers), cast(round(x), dtype));
  return {whole, x - cast(whole, DType::float32)};
}

Split split(std::span<const Number> reals, const Shape& shape, const Array& integers) {
  const DType dtype = whole_type(integers);
  std::vector<std::byte> wholes;
  std::vector<float> excesses;
  for (const Number& real : reals) {
    const auto [whole, excess] = split_number(real, integers);
    wholes.insert(wholes.end(), whole.bytes.begin(), whole.bytes.begin() + item_bytes(dtype));
    excesses.push_back(excess);
  }
  return {array(integers.context(), dtype, wholes, shape),
          array(integers.context(), DType::float32, std::as_bytes(std::span(excesses)), shape)};
}

Array float_difference(const Array& integers, const Array& origins) {
  // As unsigned, the larger less the smaller cannot wrap.
  const Array distance = as_floats(cast(maximum(integers, origins), DType::uint64) -
                                   cast(minimum(integers, origins), DType::uint64));
  return where(integers < origins, -distance, distance);
}

std::optional<Array> compute_split(const Function& function, const Array& integers, const Split& reals,
                                   bool integers_first) {
  const bool compares = function.arity == 2 && function.yields == Yields::boolean;
  if (!compares && function.name != "add" && function.name != "subtract" && !is_division(function))
    return std::nullopt;
  check_engine(function.label(), reals.whole, engine_of(integers));
  broadcast_shapes(function.label(), (integers_first ? integers : reals.whole).shape(),
                   (integers_first ? reals.whole : integers).shape());
  if (is_division(function)) return wide_division(function, integers, reals, integers_first);
  std::array<Operand, 2> operands{float_difference(cast(integers, whole_type(integers)), reals.whole),
                                  reals.excess};
  if (function.name == "add") return operands[0] - operands[1];
  if (!integers_first) std::swap(operands[0], operands[1]);
  return fuse(function, operands);
}

std::optional<Array> compute_on_wide_integers(const Function& function, std::span<const Operand> operands) {
  const std::string_view name = function.name;
  if (name == "sin" || name == "cos" || name == "tan") {
    if (rounds_as_float(*operands[0].array())) return wide_trigonometry(name, *operands[0].array());
  }
  if (function.arity != 2) return std::nullopt;
  const bool integers_first = rounds_beside(operands[0], operands[1]);
  if (!integers_first && !rounds_beside(operands[1], operands[0])) return std::nullopt;
  const Array& integers = *operands[integers_first ? 0 : 1].array();
  const Operand& other = operands[integers_first ? 1 : 0];
  return compute_split(function, integers, split(name == "add" ? negated(other) : other, integers),
                       integers_first);
}

Array float_totals(const Array& integers, const std::function<Array(const Array&)>& add_up) {
  if (size_of(integers.dtype()) < 8) return as_floats(add_up(widened(integers)));
  // The total wraps to the right value if that fits. If it is near the limit or past it, floats lose little.
  const Array estimate = add_up(as_floats(integers));
  return where(abs(estimate) < 0x1p62, as_floats(add_up(integers)), estimate);
}

}  // namespace tilecl::detail
