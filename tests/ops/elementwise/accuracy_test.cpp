#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>

#include "tests/support/driver.hpp"
#include "tests/support/support.hpp"

// Element-wise functions of arrays and of plain numbers, against the C++ library in long double.

using namespace tilecl;
using support::context;

namespace {

using Long = long double;
using LongComplex = std::complex<Long>;

template <class Exact>
struct Formula {
  const char* expression;
  double ulps;  ///< For real functions, what OpenCL allows.
  Exact (*exact)(Exact, Exact);
};

#define OF(answer) [](auto a, [[maybe_unused]] auto b) -> decltype(a) { return answer; }

/// NaN wins, and -0 is below +0.
Long least_of(Long a, Long b) {
  if (std::isnan(a) || std::isnan(b)) return NAN;
  return std::pair(a, !std::signbit(a)) < std::pair(b, !std::signbit(b)) ? a : b;
}

Long floor_of_quotient(Long a, Long b) {
  if (b == 0) return a / b;
  if (std::isinf(a)) return NAN;
  return std::isinf(b) && a != 0 && std::signbit(a / b) && !std::isnan(a) ? -1 : std::floor(a / b);
}

Long floored_remainder(Long a, Long b) {
  const Long rest = std::fmod(a, b);
  return std::copysign(rest != 0 && std::signbit(a) != std::signbit(b) ? rest + b : rest, b);
}

// clang-format off
const std::vector<Formula<Long>> real_formulas{
    {"a + b", 0.501, OF(a + b)},  {"a - b", 0.501, OF(a - b)},
    {"a * b", 0.501, OF(a * b)},  {"a / b", 0.501, OF(a / b)},
    {"a % b", 0.501, floored_remainder},  {"a ** b", 16, OF(std::pow(a, b))},
    {"-a", 0, OF(-a)},  {"abs(a)", 0, OF(std::abs(a))},
    {"sign(a)", 0, OF(std::isnan(a) ? a : a == 0 ? 0 : std::copysign(1, a))},
    {"floor(a)", 0, OF(std::floor(a))},  {"ceil(a)", 0, OF(std::ceil(a))},
    {"round(a)", 0, OF(std::nearbyint(a))},  {"sqrt(a)", 0.501, OF(std::sqrt(a))},
    {"minimum(a, b)", 0, least_of},  {"maximum(a, b)", 0, OF(-least_of(-a, -b))},
    {"a == b", 0, OF(a == b)},  {"a != b", 0, OF(a != b)},  {"a < b", 0, OF(a < b)},
    {"a <= b", 0, OF(a <= b)},  {"a > b", 0, OF(a > b)},  {"a >= b", 0, OF(a >= b)},
    {"isnan(a)", 0, OF(std::isnan(a))},  {"isinf(a)", 0, OF(std::isinf(a))},
    {"isfinite(a)", 0, OF(std::isfinite(a))},  {"real(a)", 0, OF(a)},  {"conj(a)", 0, OF(a)},
    {"exp(a)", 3, OF(std::exp(a))},  {"expm1(a)", 3, OF(std::expm1(a))},
    {"log(a)", 3, OF(std::log(a))},  {"log2(a)", 3, OF(std::log2(a))},
    {"log10(a)", 3, OF(std::log10(a))},  {"log1p(a)", 2, OF(std::log1p(a))},
    {"sin(a)", 4, OF(std::sin(a))},  {"cos(a)", 4, OF(std::cos(a))},  {"tan(a)", 5, OF(std::tan(a))},
    {"arcsin(a)", 4, OF(std::asin(a))},  {"arccos(a)", 4, OF(std::acos(a))},
    {"arctan(a)", 5, OF(std::atan(a))},  {"arctan2(a, b)", 6, OF(std::atan2(a, b))},
    {"sinh(a)", 4, OF(std::sinh(a))},  {"cosh(a)", 4, OF(std::cosh(a))},  {"tanh(a)", 5, OF(std::tanh(a))},
    {"hypot(a, b)", 4, OF(std::hypot(a, b))},  {"angle(a)", 6, OF(std::atan2(0, a))}};

std::pair<Long, Long> parts_of(LongComplex a) { return {a.real(), a.imag()}; }

/// Near 0, where the library's exp and log cancel.
LongComplex series(LongComplex a, Long second) { return a + second * a * a; }

// Their ulps are those of the result's absolute value.
const std::vector<Formula<LongComplex>> complex_formulas{
    {"a + b", 1, OF(a + b)},  {"a - b", 1, OF(a - b)},  {"a * b", 3, OF(a * b)},  {"a / b", 5, OF(a / b)},
    {"a ** 3", 6, OF(a * a * a)},  {"a ** (0.5 - 0.25j)", 64, OF(std::pow(a, LongComplex(0.5, -0.25)))},
    {"-a", 0, OF(-a)},  {"conj(a)", 0, OF(std::conj(a))},  {"abs(a)", 4, OF(std::abs(a))},
    {"real(a)", 0, OF(a.real())},  {"imag(a)", 0, OF(a.imag())},  {"angle(a)", 6, OF(std::arg(a))},
    {"sign(a)", 6, OF(a / std::abs(a))},  {"sqrt(a)", 6, OF(std::sqrt(a))},
    {"a == b", 0, OF(a == b)},  {"a < b", 0, OF(parts_of(a) < parts_of(b))},
    {"a >= b", 0, OF(parts_of(a) >= parts_of(b))},
    {"minimum(a, b)", 0, OF(parts_of(b) < parts_of(a) ? b : a)},
    {"maximum(a, b)", 0, OF(parts_of(b) > parts_of(a) ? b : a)},
    {"exp(a)", 12, OF(std::exp(a))},  {"log(a)", 12, OF(std::log(a))},
    {"expm1(a)", 16, OF(std::abs(a) < 1e-9 ? series(a, 0.5) : std::exp(a) - 1.0L)},
    {"log1p(a)", 16, OF(std::abs(a) < 1e-9 ? series(a, -0.5) : std::log(a + 1.0L))},
    {"log2(a)", 16, OF(std::log(a) / std::numbers::ln2_v<Long>)},  {"log10(a)", 16, OF(std::log10(a))},
    {"sin(a)", 12, OF(std::sin(a))},  {"cos(a)", 12, OF(std::cos(a))},  {"tan(a)", 24, OF(std::tan(a))},
    {"sinh(a)", 12, OF(std::sinh(a))},  {"cosh(a)", 12, OF(std::cosh(a))},  {"tanh(a)", 24, OF(std::tanh(a))},
    {"arcsin(a)", 24, OF(std::asin(a))},  {"arccos(a)", 24, OF(std::acos(a))},
    {"arctan(a)", 24, OF(std::atan(a))}};
// clang-format on

#undef OF

/// Zeros, infinities and NaN have to be the same, the first two with their signs.
template <class Real>
bool is_within(Long found, Long exact, Long size, double ulps) {
  const auto rounded = static_cast<Real>(exact);
  if (std::isnan(exact)) return std::isnan(found);
  if (std::isinf(rounded) || (found == 0 && rounded == 0))
    return found == rounded && std::signbit(found) == std::signbit(rounded);
  const int exponent = std::ilogb(std::max<Long>(size, std::numeric_limits<Real>::min()));
  return std::abs(found - exact) <= ulps * std::ldexp(Long{std::numeric_limits<Real>::epsilon()}, exponent);
}

template <class Real>
void check_value(const std::string& what, std::complex<double> found, LongComplex exact, double ulps) {
  const Long size = std::abs(exact);
  if (is_within<Real>(found.real(), exact.real(), size, ulps) &&
      is_within<Real>(found.imag(), exact.imag(), size, ulps))
    return;
  FAIL_CHECK(fmt::format("{} is ({}, {}), not ({}, {})", what, found.real(), found.imag(), exact.real(),
                         exact.imag()));
}

/// On every pair of the values. The arrays' formulas share a kernel, in which row i is formula i.
template <class T, class Exact>
void check_formulas(std::span<const Formula<Exact>> formulas, const std::vector<T>& values) {
  using Real = decltype(std::abs(T{}));
  const Array line = array(context(), values);
  const Values operands{{"a", line[{Slice{}, NewAxis{}}]}, {"b", line}};
  const Array row = reshape(arange(context(), std::ssize(formulas)), {-1, 1, 1});
  Array table = zeros(context(), {line.size(), line.size()}, line.dtype());
  for (int at = 0; at < std::ssize(formulas); ++at)
    table = where(row == at, *evaluate(context(), formulas[at].expression, operands).array(), table);
  const auto results = table.to_vector<std::complex<double>>();
  CHECK(results.size() == formulas.size() * values.size() * values.size());

  auto result = results.begin();
  for (const Formula<Exact>& formula : formulas) {
    for (const T& a : values) {
      for (const T& b : values) {
        const Exact exact = formula.exact(a, b);
        const std::string what = fmt::format("{} of {} and {}", formula.expression, to_text(a), to_text(b));
        check_value<Real>(what + " in arrays", *result++, exact, formula.ulps);
        const Number plain = *evaluate(context(), formula.expression, {{"a", a}, {"b", b}}).number();
        check_value<double>(what,
                            std::visit([](auto value) { return std::complex<double>(value); }, plain.value()),
                            exact, formula.ulps);
      }
    }
  }
}

template <class T, class Exact>
void check_in_batches(const std::vector<Formula<Exact>>& formulas, const std::vector<T>& values) {
  constexpr std::size_t batch = 15;
  for (std::size_t first = 0; first < formulas.size(); first += batch)
    check_formulas(std::span(formulas).subspan(first, std::min(batch, formulas.size() - first)), values);
}

/// Floats of all exponents and signs, denormals, infinities and NaN among them.
std::vector<float> any_floats(unsigned seed) {
  support::Random random(seed);
  std::vector<float> items(20000);
  for (float& item : items) {
    const std::uint32_t mask = random.one_in(8) ? 0x807FFFFF : random.one_in(8) ? 0xFFF00000 : 0xFFFFFFFF;
    item = std::bit_cast<float>(static_cast<std::uint32_t>(random.engine()() & mask));
  }
  return items;
}

void check_bits(const Array& result, const std::function<float(std::size_t)>& wanted) {
  const std::vector<float> items = result.to_vector<float>();
  for (std::size_t at = 0; at < items.size(); ++at) {
    if (std::isnan(items[at]) && std::isnan(wanted(at))) continue;
    REQUIRE_MESSAGE(std::bit_cast<int>(items[at]) == std::bit_cast<int>(wanted(at)), "item ", at);
  }
}

}  // namespace

TEST_CASE_TEMPLATE("real functions are right to a few ulps, with the signs of zeros", T, float, double) {
  if (sizeof(T) == 8 && support::skips_without_fp64()) return;
  using Limits = std::numeric_limits<T>;
  const std::vector<T> specials{0,
                                -T{0},
                                1,
                                -1,
                                0.25,
                                -0.75,
                                2.5,
                                -3.5,
                                7,
                                Limits::infinity(),
                                -Limits::infinity(),
                                Limits::quiet_NaN()};
  std::vector<T> values = specials;
  values.insert(values.end(), {T(3e-11), T(-1e-3), T(0.999), T(41.3), T(-355), T(1e9)});
  check_in_batches(real_formulas, values);
  check_in_batches(std::vector<Formula<Long>>{{"a // b", 0, floor_of_quotient}}, specials);
}

TEST_CASE_TEMPLATE("complex functions are right to a few ulps, on both sides of their cuts", R, float,
                   double) {
  if (sizeof(R) == 8 && support::skips_without_fp64()) return;
  check_in_batches(complex_formulas, std::vector<std::complex<R>>{{0.5, 0.25},
                                                                  {-2, 1},
                                                                  {0.125, -3},
                                                                  {-0.25, -0.125},
                                                                  {2, 0},
                                                                  {-3, 0},
                                                                  {-3, -R{0}},
                                                                  {0x1p-40, 0x1p-42}});
}

TEST_CASE("division, square roots and extremes are exact on a device with lax floats") {
  support::Driver driver;
  driver.has_lax_floats = true;
  const Context lax{ContextOptions{}};
  const std::vector<float> a = any_floats(1);
  const std::vector<float> b = any_floats(2);
  const Array x = array(lax, a);
  const Array y = array(lax, b);
  check_bits(x / y, [&](std::size_t at) { return a[at] / b[at]; });
  check_bits(sqrt(x), [&](std::size_t at) { return std::sqrt(a[at]); });
  check_bits(minimum(x, y), [&](std::size_t at) { return static_cast<float>(least_of(a[at], b[at])); });
  check_bits(maximum(x, y), [&](std::size_t at) { return static_cast<float>(-least_of(-a[at], -b[at])); });
  check_bits(max(array(lax, std::vector{1e-45F, 4e-45F, 3e-45F})), [](std::size_t) { return 4e-45F; });
  const Array counts = arange(lax, 1, 5000, 1, DType::float32);
  check_bits(floor(counts * 41 / counts), [](std::size_t) { return 41.0F; });
}
