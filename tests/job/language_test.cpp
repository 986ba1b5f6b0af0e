#include "tests/support/support.hpp"

using namespace tilecl;
using support::check_refused;
using support::json_of;

TEST_CASE("Python's precedence and plain arithmetic") {
  CHECK(json_of("-2 ** 2, 2 ** -1, 2 ** 3 ** 2, 1 + 2 * 3, 7 - 2 - 1") == "[-4, 0.5, 512, 7, 4]");
  CHECK(json_of("-7 // 2, -7 % 2, 7 % -2, 7 / 2, 7.5 // 2") == "[-4, 1, -1, 3.5, 3.0]");
  CHECK(json_of("1 | 6 & 3 ^ 8, 1 << 2 + 1, ~5, 1 | 2 == 3") == "[11, 8, -6, true]");
  CHECK(json_of("1 < 2 < 2, not 1 == 2, 0 or 5, 3 and 0, 1 if 0 else 2") == "[false, true, 5, 0, 2]");
  CHECK(json_of("True + True, True & False, 2**63 - 1, -2**63, 0xFF, 1_000, .5e1, (1+2j) ** 2") ==
        "[2, false, 9223372036854775807, -9223372036854775808, 255, 1000, 5.0, [-3.0, 4.0]]");
  CHECK(json_of("sqrt(4), round(2.5), maximum(1, 2.0), where(0, 1, 2), 1 / 0") ==
        R"([2.0, 2.0, 2.0, 2, "inf"])");
  CHECK(json_of("0 and zeros(3)[5]") == "0");
  check_refused("2 ** 64", {"limit", "float"});
}

TEST_CASE("tuples, lists, strings and attributes") {
  CHECK(json_of("(1, 2, 3)[::-2] + (4,), [0] * 2, ()") == "[[3, 1, 4], [0, 0], []]");
  CHECK(json_of(R"(zeros((2, 3)).T.shape == (3, 2), float32(1).dtype == "float32", 'a\'b', None)") ==
        R"([true, true, "a'b", null])");
  CHECK(json_of("zeros((2, 3)).size, zeros(()).ndim, device.max_group > 0") == "[6, 0, true]");
  CHECK(json_of("mean(mean)", {{"mean", Value::list_of({1, 2})}}) == "1.5");
}

TEST_CASE("mistakes get a way out") {
  check_refused("maen(1)", {"maen", "did you mean 'mean'"});
  check_refused("sum(1, axes=0)", {"axes", "did you mean 'axis'"});
  check_refused("min(1, 2)", {"minimum"});
  check_refused("sum(1, 0)", {"keyword", "axis"});
  check_refused("reshape(1)", {"'shape'"});
  check_refused("np.summ(1)", {"did you mean 'sum'"});
  check_refused("zeros(3).shap", {"did you mean 'shape'"});
  check_refused("true", {"did you mean 'True'"});
  check_refused("arange(3) and 1", {"any()"});
  check_refused("(1 + 2", {"')'"});
  check_refused("1 2", {"column 3"});
  check_refused("'abc", {"closing quote"});
  check_refused("1 \u2212 2", {"ASCII"});
  check_refused("[1, 2] * 2.0", {"array()"});
  check_refused("1e", {"not a number"});
}

TEST_CASE("nesting has a limit, and length has none") {
  const auto repeated = [](const std::string& text) {
    std::string result;
    for (int count = 0; count < 50000; ++count) result += text;
    return result;
  };
  for (const char* opener : {"(", "[", "-", "not ", "abs(", "2**", "1 if 1 else "})
    check_refused(repeated(opener) + "1", {"limit"});
  check_refused("zeros(1)" + repeated(".T"), {"limit"});
  CHECK(json_of(repeated("1+") + "1") == "50001");
}

TEST_CASE("values print for people") {
  const auto text_of = [](const char* expression) {
    return to_text(evaluate(support::context(), expression));
  };
  CHECK(text_of("float32([0.1, 2]), True, 1j") == "([0.1, 2.0], True, 0.0+1.0j)");
  CHECK(text_of("array([[1, 2], [3, 4]])") == "[[1, 2],\n [3, 4]]");
  CHECK(text_of("arange(10**12)") == "[0, 1, 2, ..., 999999999997, 999999999998, 999999999999]");
}
