#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <limits>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using support::check_refused;
using support::context;
using support::json_of;
using support::typed_json_of;

TEST_CASE("integer operators follow Python") {
  const std::vector<std::pair<const char*, std::array<int, 4>>> cases{
      {"a // b", {3, -4, -4, 3}},      {"a % b", {1, 1, -1, -1}},
      {"a * b", {14, -14, -14, 14}},   {"a & b", {2, 0, 6, -8}},
      {"a | b", {7, -5, -1, -1}},      {"a ^ b", {5, -5, -7, 7}},
      {"~a", {-8, 6, -8, 6}},          {"a << 3", {56, -56, 56, -56}},
      {"a >> abs(b)", {1, -2, 1, -2}}, {"a ** (b % 5)", {49, 49, 343, -343}},
      {"sign(a) + b", {3, 1, -1, -3}}, {"minimum(a, b)", {2, -7, -2, -7}},
      {"maximum(a, b)", {7, 2, 7, -2}}};
  const std::vector<int> a{7, -7, 7, -7};
  const std::vector<int> b{2, 2, -2, -2};
  for (const auto& [expression, wanted] : cases) {
    CAPTURE(expression);
    CHECK(json_of(expression, {{"a", array(context(), a)}, {"b", array(context(), b)}}) ==
          fmt::format("[{}]", fmt::join(wanted, ", ")));
    for (std::size_t at = 0; at < a.size(); ++at)
      CHECK(json_of(expression, {{"a", a[at]}, {"b", b[at]}}) == std::to_string(wanted.at(at)));
  }
  CHECK(json_of("(minimum(True, False), maximum(True, False), True + True)") == "[false, true, 2]");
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

TEST_CASE("nextafter steps as the C library's does") {
  using Limits = std::numeric_limits<float>;
  std::vector<float> from = support::Random(6).floats(300);
  const std::vector<float> towards{0.0F, -0.0F, 1, -1, Limits::max(), INFINITY, -INFINITY, NAN};
  from.insert(from.end(), towards.begin(), towards.end());
  const auto wanted = support::Reference::generate(
      {std::ssize(towards), std::ssize(from)},
      [&](const auto& at) { return std::nextafter(from[at[1]], towards[at[0]]); });
  for (const Context& on : support::every_context())
    support::check_items(nextafter(array(on, from), array(on, towards)[{Slice{}, NewAxis{}}]), wanted);
  CHECK(json_of("nextafter(a=1, b=2) - 1 == 2.0**-52") == "true");
  CHECK(typed_json_of("(nextafter(int16([1]), 2) - 1) * 2**23") == "float32 [1.0]");
  check_refused("nextafter(complex64([1j]), 0)", {"nextafter", "complex64"});
  if (support::skips_without_fp64()) return;
  CHECK(typed_json_of("(nextafter(int32([1]), 2) - 1) * 2**52") == "float64 [1.0]");
}
