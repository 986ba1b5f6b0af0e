#include <fmt/format.h>

#include <cmath>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

// Integers that float32 cannot tell apart, on a device without fp64.

using namespace tilecl;

namespace {

constexpr std::int64_t epoch = 1'700'000'000;

const Context& without_fp64() { return support::context("fp64=off"); }

/// `t` holds 60 seconds from `epoch` on.
Value with_seconds(const std::string& expression, DType dtype = DType::int64) {
  const Array t = arange(without_fp64(), epoch, epoch + 60, 1, dtype).eval();
  return evaluate(without_fp64(), expression, {{"t", t}});
}

void check_json(const std::string& expression, const std::string& wanted) {
  CAPTURE(expression);
  CHECK(to_json(with_seconds(expression)) == wanted);
}

void check_near(const std::string& expression, double wanted, DType dtype = DType::int64) {
  CAPTURE(expression);
  CHECK(with_seconds(expression, dtype).array()->item<double>() == doctest::Approx(wanted).epsilon(1e-6));
}

void check_each_second(const std::string& expression, const std::function<double(double)>& wanted) {
  CAPTURE(expression);
  const auto item = [&](const auto& at) { return wanted(static_cast<double>(epoch + at[0])); };
  support::check_items(*with_seconds(expression).array(), support::Reference::generate({60}, item), 1e-6);
}

}  // namespace

TEST_CASE("wide integers are searched and compared without rounding") {
  check_json("searchsorted(t, 1700000030.5)", "31");
  check_json("searchsorted(t, [1700000030.0, 1700000029.75, -inf, 1e300, nan])", "[30, 30, 0, 60, 60]");
  check_json("searchsorted(t, [1700000030.0, 1700000029.75, -inf, 1e300, nan], 'right')",
             "[31, 30, 0, 60, 60]");
  check_json("searchsorted(t - 5, float32([1700000000, nan]))", "[5, 60]");
  check_json("searchsorted(float32([0.5, 1700000000, nan]), t[:3] - 1)", "[1, 1, 2]");
  check_json("searchsorted([1700000000.75, 1700000001.0, 1700000001.25], t[:3], 'right')", "[0, 2, 3]");
  check_json("flatnonzero(isin(t, [1700000030.0, 1700000040.5]))", "[30]");
  check_json("isin(float32([1700000000, 1700000128]), t + 1)", "[false, false]");
  check_json("isin([1700000001.0, 1700000001.5, 1700000060.0], t)", "[true, false, false]");
  check_json("isin([1700000001, 1700000002], [1700000002.0])", "[false, true]");
  check_json("isin(t[:2], [t[1], 0.5])", "[false, true]");
  check_json("isin(t[:1], [1700000000.25])", "[false]");
  check_json("searchsorted([1700000001.0, 1700000002.5, 1700000007.0], 1700000003)", "2");
  check_json("intersect1d(t + 1, float32([1700000000])).size", "0");
  check_json("sum(t > float32(1700000000))", "59");
  check_json("t[:2] == [1700000000.0, 1700000001.25]", "[true, false]");
  check_json("[1e-300, nan] > t[:2] * 0", "[true, false]");
}

TEST_CASE("arithmetic on wide integers rounds only its result") {
  check_each_second("t - 1700000030.5", [](double t) { return t - 1700000030.5; });
  check_each_second("float32(1700000000) - t", [](double t) { return epoch - t; });
  check_each_second("-1699999999.25 + t", [](double t) { return t - 1699999999.25; });
  check_each_second("t + [-1700000001.5]", [](double t) { return t - 1700000001.5; });
  check_each_second("uint64(t) - t[::-1]", [](double t) { return 2 * (t - epoch) - 59; });
  check_each_second("t % 60.0", [](double t) { return std::fmod(t, 60); });
  check_each_second("-t % float32(2.5)", [](double t) { return std::ceil(t / 2.5) * 2.5 - t; });
  check_each_second("t // 1e4 - (t - 30) // float32(1e4)", [](double t) { return t < epoch + 30 ? 1 : 0; });
  check_each_second("t % float32(1700000000)", [](double t) { return t - epoch; });
  check_each_second("uint64(t) % (t[::-1] - 100)", [](double t) { return 2 * (t - epoch) + 41; });
  check_each_second("1700000100.0 % t", [](double t) { return epoch + 100 - t; });
  check_json("t[:2] // [0.0, -1700000001.0]", "[\"inf\", -1.0]");
  check_each_second("sin(t)", [](double t) { return std::sin(t); });
  check_each_second("linspace(1700000000, 1700000059, 60, dtype='int64') - t", [](double) { return 0; });
  check_json("linspace(-1.5, 300, 3, dtype='uint8')", "[0, 149, 255]");
  check_json("array([-2**63, 2**63 - 1]) - inf", "[\"-inf\", \"-inf\"]");
}

TEST_CASE("statistics of wide integers keep their spread") {
  constexpr double variance = (60.0 * 60 - 1) / 12;
  for (const DType dtype : {DType::int32, DType::int64}) check_near("std(t)", std::sqrt(variance), dtype);
  check_near("nanstd(reshape(t, (3, 20)), axis=0)[7]", 20 * std::sqrt(2.0 / 3));
  check_near("skew(maximum(t[:3], t[1]))", std::sqrt(0.5));
  check_near("cov(t, t[::-1], bias=True)[0, 1]", -variance);
  check_near("mean(stack([t, 1 - t]))", 0.5);
  check_near("mean(t * 2**32)", std::ldexp(epoch + 29.5, 32));
  check_near("segment_mean(array([1700000001, -1700000000]), [0, 2])", 0.5);
  check_near("bincount([0, 0], weights=[1700000001, -1700000000])", 1);

  RunningStatistics running(without_fp64(), DType::int64);
  running.push(*with_seconds("t[20:]").array());
  running.push(*with_seconds("t[:20]").array());
  CHECK(running.mean() - epoch == doctest::Approx(29.5));
  CHECK(running.variance() == doctest::Approx(variance));
}
