#include <fmt/format.h>

#include <cmath>
#include <complex>
#include <limits>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using support::check_refused;
using support::context;
using support::json_of;
using support::typed_json_of;

namespace {

/// Evaluates all the expressions in one kernel, where row i of the result is expression i.
Array each(const std::vector<std::string>& expressions, const Values& names) {
  const Array row = arange(context(), std::ssize(expressions))[{Slice{}, NewAxis{}}];
  Array result = *evaluate(context(), expressions[0], names).array();
  for (int at = 1; at < std::ssize(expressions); ++at) {
    result = where(row == at, *evaluate(context(), expressions[at], names).array(), result);
  }
  return result;
}

/// Compares the kernels with the plain forms, which are the C++ library's and share no code with them.
template <class T>
void check_against_host(const std::vector<std::string>& expressions, const std::vector<T>& values,
                        double tolerance) {
  std::vector<T> a;
  std::vector<T> b;
  for (const T& first : values) {
    a.insert(a.end(), values.size(), first);
    b.insert(b.end(), values.begin(), values.end());
  }
  const auto results = each(expressions, {{"a", array(context(), a)}, {"b", array(context(), b)}})
                           .template to_vector<std::complex<double>>();
  for (std::size_t at = 0; at < results.size(); ++at) {
    const std::string& expression = expressions[at / a.size()];
    const Values operands{{"a", a[at % a.size()]}, {"b", b[at % a.size()]}};
    const auto wanted = std::visit([](auto value) { return std::complex<double>(value); },
                                   evaluate(context(), expression, operands).number()->value());
    const bool both_nan = std::isnan(std::norm(wanted)) && std::isnan(std::norm(results[at]));
    const bool is_close = std::isfinite(std::abs(wanted)) &&
                          std::abs(results[at] - wanted) <= tolerance * (1 + std::abs(wanted));
    if (results[at] == wanted || both_nan || is_close) continue;
    FAIL_CHECK(expression, " of ", to_text(operands.at("a")), " and ", to_text(operands.at("b")), " is ",
               to_text(results[at]), ", not ", to_text(wanted));
  }
}

const std::vector<std::string> analytic{
    "sqrt(a)", "exp(a)", "expm1(a)",  "log(a)",    "log2(a)",   "log10(a)", "log1p(a)", "sin(a)",
    "cos(a)",  "tan(a)", "arcsin(a)", "arccos(a)", "arctan(a)", "sinh(a)",  "cosh(a)",  "tanh(a)"};
const std::vector<std::string> arithmetic{
    "a + b",   "a - b",   "a * b",   "a / b",    "a ** b", "-a",     "abs(a)",   "sign(a)",  "round(a)",
    "real(a)", "imag(a)", "conj(a)", "angle(a)", "a == b", "a != b", "isnan(a)", "isinf(a)", "isfinite(a)"};
const std::vector<std::string> ordered{"a // b", "a % b",         "a < b",         "a <= b",   "a > b",
                                       "a >= b", "minimum(a, b)", "maximum(a, b)", "floor(a)", "ceil(a)"};

}  // namespace

TEST_CASE_TEMPLATE("real functions agree with the C++ library", T, float, double) {
  if (sizeof(T) == 8 && support::skips_without_fp64()) return;
  constexpr T infinity = std::numeric_limits<T>::infinity();
  const std::vector<T> values{0,   -T{0}, 0.25, -0.75,    1,         -1,
                              2.5, -3.5,  7,    infinity, -infinity, std::numeric_limits<T>::quiet_NaN()};
  for (const auto& expressions : {analytic, arithmetic, ordered, {"arctan2(a, b)", "hypot(a, b)"}}) {
    check_against_host(expressions, values, sizeof(T) == 4 ? 2e-6 : 1e-14);
  }
}

TEST_CASE_TEMPLATE("complex functions agree with the C++ library", R, float, double) {
  if (sizeof(R) == 8 && support::skips_without_fp64()) return;
  const std::vector<std::complex<R>> values{{0.5, 0.25},     {-2, 1}, {0.125, -3},
                                            {-0.25, -0.125}, {2, 0},  {-3, 0}};
  for (const auto& expressions : {analytic, arithmetic})
    check_against_host(expressions, values, sizeof(R) == 4 ? 4e-6 : 1e-14);
}

TEST_CASE("integer operators follow Python") {
  const std::vector<std::int64_t> values{0, 1, -1, 2, -7, 7, 13, 100, -101};
  check_against_host(ordered, values, 0);
  check_against_host({"a + b", "a * b", "a & b", "a | b", "a ^ b", "~a", "abs(a)", "sign(a)", "a << b % 20",
                      "a >> abs(b)", "a ** (b % 5)"},
                     values, 0);
}

TEST_CASE("integers wrap, and no input is undefined") {
  CHECK(typed_json_of("int8([127, -128]) + 1") == "int8 [-128, -127]");
  CHECK(typed_json_of("uint16([65535]) * uint16([65535])") == "uint16 [1]");
  CHECK(json_of("int32([-2**31, 5]) // int32([-1, 0])") == "[-2147483648, 0]");
  CHECK(json_of("int64([-2**63, 5]) % int64([-1, 0])") == "[0, 0]");
  CHECK(json_of("int8([1, -1, -1]) << int8([8, 7, -1])") == "[0, -128, 0]");
  CHECK(json_of("int32([5, -5]) >> 40") == "[0, -1]");
  CHECK(json_of("1.0 // array([0.1])") == "[9.0]");
}

TEST_CASE("integers compare exactly, whatever their types") {
  CHECK(json_of("uint8([0, 255]) < 300") == "[true, true]");
  CHECK(json_of("-1 >= uint8([0, 255])") == "[false, false]");
  CHECK(json_of("int64([-1, 2**63 - 1]) < uint64([0, 2**63])") == "[true, true]");
}

TEST_CASE("a cast from float to integer saturates, and NaN gives 0") {
  CHECK(json_of("int32(float32([nan, 1e30, -1e30, -2.5, 2**31]))") ==
        "[0, 2147483647, -2147483648, -2, 2147483647]");
  CHECK(json_of("uint64(array([nan, inf, -1.0, 2.0**63]))") ==
        "[0, 18446744073709551615, 0, 9223372036854775808]");
  CHECK(json_of("bool(array([0j, 1j]))") == "[false, true]");
  CHECK(json_of("complex64(int8([3]))") == "[[3.0, 0.0]]");
  CHECK(json_of("int8(1e9)") == "127");
}

TEST_CASE("types promote as in NumPy 2") {
  if (support::skips_without_fp64()) return;
  const std::vector<std::pair<const char*, const char*>> cases{{"uint8(1) + int8(1)", "int16"},
                                                               {"uint32(1) + int8(1)", "int64"},
                                                               {"uint64(1) + int64(1)", "float64"},
                                                               {"uint8(1) + int32(1)", "int32"},
                                                               {"int16(1) * float32(1)", "float32"},
                                                               {"int32(1) * float32(1)", "float64"},
                                                               {"float64(1) + complex64(1)", "complex128"},
                                                               {"int16(1) + complex64(1)", "complex64"},
                                                               {"bool(1) + bool(1)", "bool"},
                                                               {"bool(1) + 1", "int64"},
                                                               {"uint8(1) + 200", "uint8"},
                                                               {"int8(1) * 0.5", "float64"},
                                                               {"float32(1) / sqrt(2)", "float32"},
                                                               {"float32(1) * 1j", "complex64"},
                                                               {"uint8(1) / uint8(1)", "float64"},
                                                               {"sqrt(int16(1))", "float32"},
                                                               {"sqrt(int32(1))", "float64"},
                                                               {"abs(complex64(1))", "float32"},
                                                               {"floor(int8(1))", "int8"},
                                                               {"bool(1) // bool(1)", "int8"},
                                                               {"where(bool(1), float32(1), 2)", "float32"},
                                                               {"where(bool(1), 1, 2.0)", "float64"},
                                                               {"int8(2) ** 2.0", "float64"}};
  for (const auto& [expression, dtype] : cases)
    CHECK(json_of(fmt::format("({}).dtype", expression)) == fmt::format("\"{}\"", dtype));
}

TEST_CASE("round and clip") {
  CHECK(json_of("round(array([0.125, 2.5, -1.375]), 2)") == "[0.12, 2.5, -1.38]");
  CHECK(typed_json_of("round(int32([15, 25, 26]), -1)") == "int32 [20, 20, 30]");
  support::check_refused("clip(array([1]), 0, 9, min=5)", {"not both"});
  CHECK(json_of("clip(array([0.0, nan, 9.0]), 1, 2)") == "[1.0, \"nan\", 2.0]");
  CHECK(typed_json_of("clip(uint8([0, 200]), -5, max=100)") == "uint8 [0, 100]");
}

TEST_CASE("wrong operands are named") {
  check_refused("zeros(3) + zeros((2, 4))", {"(3,)", "(2, 4)"});
  check_refused("uint8([1]) + 256", {"256", "uint8"});
  check_refused("float32([0]) & 1", {"'&'", "float32"});
  check_refused("-bool([1])", {"bool", "~"});
  check_refused("arange(3) ** -1", {"negative", "-1.0"});
  check_refused("floor(complex64([1j]))", {"floor", "complex64"});
}
