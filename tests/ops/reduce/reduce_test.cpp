#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using support::check_items;
using support::check_refused;
using support::context;
using support::json_of;
using support::Reference;
using support::total;
using support::typed_json_of;

namespace {

using Items = std::vector<double>;

double average(const Items& items) { return total(items) / static_cast<double>(items.size()); }

double moment(Items items, int power) {
  const double centre = average(items);
  for (double& item : items) item = std::pow(item - centre, power);
  return average(items);
}

Items numbers(Items items) {
  std::erase_if(items, [](double item) { return std::isnan(item); });
  return items;
}

struct Statistic {
  const char* name;
  double (*of)(const Items&);
};

void check_along_every_axis(const Reference& table, const std::vector<Statistic>& statistics) {
  for (const Context& on : {context(support::tiny_limits, "cpu"), context("group=64", "gpu")}) {
    const Array x = table.on(on, DType::float32);
    for (const Statistic& statistic : statistics) {
      for (const std::vector<int>& axes : {std::vector{0}, std::vector{1}, std::vector{0, 1}}) {
        INFO(std::string(statistic.name), " along ", axes.size(), " axes from ", axes[0]);
        const Value result = evaluate(on, std::string(statistic.name) + "(x, axis=axes)",
                                      {{"x", x}, {"axes", Value::tuple_of({axes.begin(), axes.end()})}});
        check_items(*result.array(), table.reduced(axes, statistic.of), 1e-5);
      }
    }
  }
}

}  // namespace

TEST_CASE("statistics along every axis") {
  support::Random random(1);
  Reference table = Reference::generate({301, 44}, [&](const auto&) {
    return static_cast<float>(1 + 0.1 * std::pow(random.floats(1)[0], 3) - 0.025);
  });
  check_along_every_axis(
      table, {{"mean", average},
              {"skew", [](const Items& items) { return moment(items, 3) / std::pow(moment(items, 2), 1.5); }},
              {"argmin",
               [](const Items& items) {
                 return static_cast<double>(std::ranges::min_element(items) - items.begin());
               }},
              {"norm", [](const Items& items) {
                 return std::sqrt(std::inner_product(items.begin(), items.end(), items.begin(), 0.0));
               }}});
  for (double& item : table.items) item = random.one_in(3) ? NAN : std::floor(item * 1000);
  check_along_every_axis(table,
                         {{"nanstd", [](const Items& items) { return std::sqrt(moment(numbers(items), 2)); }},
                          {"nanmax", [](const Items& items) { return std::ranges::max(numbers(items)); }}});
}

TEST_CASE("a CPU takes many columns side by side, and a short pack after them") {
  support::Random random(2);
  for (const Shape& shape : {Shape{37, 2047}, Shape{37, 2304}, Shape{3, 21, 1025}}) {
    const Reference table = Reference::generate(shape, [&](const auto&) { return random.between(0, 999); });
    const int axis = static_cast<int>(shape.size()) - 2;
    const Array x = table.on(context("", "cpu"), DType::float32);
    const Array doubled = x * 2;
    const Array totals = sum(doubled, {.axis = axis});
    const Array firsts = argmin(x, {.axis = axis});
    check_items(mean(x, {.axis = axis}), table.reduced({axis}, average), 1e-6);
    check_items(totals / 2, table.reduced({axis}, total));
    check_items(doubled / 2, table);
    check_items(firsts, table.reduced({axis}, [](const Items& items) {
      return static_cast<double>(std::ranges::min_element(items) - items.begin());
    }));
  }
}

TEST_CASE("sums are exact on both sides of every pack, group and tile") {
  for (const Context& on : support::every_context()) {
    for (const std::int64_t count : {0, 1, 2, 15, 16, 17, 255, 256, 257, 511, 513, 4095, 4096, 4097, 70001}) {
      CAPTURE(count);
      std::vector<float> items(count);
      for (std::int64_t at = 0; at < count; ++at) items[at] = static_cast<float>(at % 7);
      CHECK(sum(array(on, items)).item<double>() == std::accumulate(items.begin(), items.end(), 0.0));
    }
  }
}

TEST_CASE("float32 stays accurate" * doctest::test_suite("optimised")) {
  CHECK(json_of("sum(ones(2**25 + 8, dtype='float32'))") == "33554440.0");
  CHECK(mean(full(context(), {30000000}, 0.1, DType::float32)).item<double>() ==
        doctest::Approx(0.1).epsilon(2e-6));
  std::vector<float> offset = support::Random(2).floats(100000);
  for (float& item : offset) item += 10000;
  CHECK(var(array(context(), offset)).item<double>() ==
        doctest::Approx(moment({offset.begin(), offset.end()}, 2)).scale(0).epsilon(1e-6));
  CHECK(json_of("norm(float32([3 * 2.0**100, 4 * 2.0**100])) / 2.0**100") == "5.0");
  CHECK(json_of("norm(float32([3 * 2.0**-100, 4 * 2.0**-100])) * 2.0**100") == "5.0");
  if (support::skips_without_fp64()) return;
  CHECK(json_of("norm(array([3 * 2.0**600, 4 * 2.0**600, 1e-300])) / 2.0**600") == "5.0");
}

TEST_CASE("no part of a reduction overflows where the whole fits" * doctest::test_suite("optimised")) {
  CHECK(json_of(
            "prod(arange(1000.0)), prod(where(arange(200000) % 2 == 0, 2.0, 0.5)), prod(full(999, -3.0))") ==
        R"([0.0, 1.0, "-inf"])");
  CHECK(json_of("norm(full((33, 2**18), 2.0**-37, float32), axis=1)[0] * 2.0**28") == "1.0");
  CHECK(json_of("skew(float32([1e-16, 0, 0, 0]))") == R"("nan")");
}

TEST_CASE("the same work gives the same bits, whatever is resident") {
  const Context on({.limits = "memory=256KiB"});
  const Array x = reshape(array(on, support::Random(3).floats(90000)), {300, 300});
  const auto work = [&] { return var(x + transpose(x), {0}).to_vector<float>(); };
  const std::vector<float> first = work();
  CHECK(work() == first);
}

TEST_CASE("positions pass 32 bits" * doctest::test_suite("optimised")) {
  CHECK(json_of("argmax(arange(2**32 + 2) == 2**32)") == "4294967296");
}

TEST_CASE("an exact sum keeps what a plain one loses, and no other reduction claims to be exact") {
  // 2^24 + 1 is a tie, which only the last item decides.
  std::vector<float> items{0x1p24F, 1, 0x1p-149F};
  for (int exponent = -149; exponent < 128; ++exponent) {
    items.insert(items.begin(), 9, std::ldexp(1.0F, exponent));
    items.insert(items.end(), 9, -std::ldexp(1.0F, exponent));
  }
  for (const Context& on : support::every_context()) {
    const Array x = array(on, items);
    const Array largest = max(x);
    CHECK(sum(x, {.exact = true}).item<float>() == 0x1p24F + 2);
    CHECK(largest.item<float>() == 0x1p127F);
    const Array twice = sum(stack({x, -x}), {.axis = 1, .exact = true});
    CHECK((twice * 2).to_vector<float>() == std::vector{0x1p25F + 4, -0x1p25F - 4});
    if (!support::has_fp64()) continue;
    const std::vector<double> wide{1e300, 0x1p53, 1, 0x1p-1074, -1e300};
    CHECK(sum(array(on, wide), {.exact = true}).item<double>() == 0x1p53 + 2);
  }
  support::check_error([&] { nansum(array(context(), items), {.exact = true}); }, {"nansum", "exact"});
}

TEST_CASE("NaN, ties and signed zeros") {
  const Values names{{"v", evaluate(context(), "float32([3, nan, 1, nan, -inf])")}};
  CHECK(json_of("max(v), argmax(v), argmin(v), nanmin(v), nanmean(v[:4]), nansum(v[:4])", names) ==
        R"(["nan", 1, 1, "-inf", 2.0, 4.0])");
  CHECK(json_of("nanmax(v[1:2]), nanmean(v[1:2]), argmax(v[4:])", names) == R"(["nan", "nan", 0])");
  CHECK(json_of("max(float32([-0.0, 0.0, -0.0])), min(float32([0.0, -0.0, 0.0]))") == "[0.0, -0.0]");
  CHECK(json_of("argmax(int8([[1, 5], [5, 2]]).T)") == "1");
}

TEST_CASE("types, keepdims and ddof") {
  CHECK(typed_json_of("sum(uint8([255, 255]))") == "uint64 510");
  CHECK(typed_json_of("prod(int8([-100, 100, 100]))") == "int64 -1000000");
  CHECK(typed_json_of("sum(int8([100, 100]), dtype='int8')") == "int8 -56");
  CHECK(typed_json_of("mean(bool([1, 0]))") == support::widest_real() + " 0.5");
  CHECK(typed_json_of("var(int32([1, 2, 3]), ddof=1, keepdims=True)") == support::widest_real() + " [1.0]");
  CHECK(json_of("any(int8([0, 2])), all(int8([0, 2])), count_nonzero(int8([0, 2, 3]))") ==
        "[true, false, 2]");
  CHECK(typed_json_of("dot(int8([100, 100]), int8([1, 1]))") == "int8 -56");
  CHECK(json_of("dot([[1, 2], [3, 4]], [1, 1])") == "[3, 7]");
}

TEST_CASE("complex reductions") {
  const Values names{{"z", evaluate(context(), "array([1+2j, 3-2j, 3+3j])")}};
  CHECK(json_of("sum(z), prod(z), mean(z[:2]), max(z), argmin(z), var(z[:2])", names) ==
        "[[7.0, 3.0], [9.0, 33.0], [2.0, 0.0], [3.0, 3.0], 0, 5.0]");
}

TEST_CASE("empty reductions") {
  CHECK(json_of("sum(zeros((0, 2)), axis=0), prod(zeros(0)), all(zeros(0)), any(zeros(0)), mean(zeros(0)), "
                "norm(zeros(0))") == R"([[0.0, 0.0], 1.0, true, false, "nan", 0.0])");
  CHECK(json_of("max(zeros((0, 2)), axis=1).shape") == "[0]");
  check_refused("max(zeros((0, 2)), axis=0)", {"max", "(0, 2)"});
  check_refused("sum(zeros(3), axis=1)", {"axis 1"});
  check_refused("sum(zeros((3, 3)), axis=(0, -2))", {"repeated"});
  check_refused("dot(zeros(3), zeros(4))", {"(3,)", "(4,)"});
}

TEST_CASE("the spread of large items does not overflow on the way") {
  for (const Context& on : support::every_context()) {
    for (const int place : {0, 57, 999}) {
      std::vector<float> items(1000);
      items[place] = 1.8e19F;
      CHECK(stddev(array(on, items)).item<double>() == doctest::Approx(1.8e19 * std::sqrt(999.0) / 1000));
      // As in NumPy, squares that pass the type's range give an infinity.
      items[place] = 1e30F;
      CHECK(stddev(array(on, items)).item<double>() == INFINITY);
      items[place] = 6e12F;
      CHECK(skew(array(on, items)).item<double>() == doctest::Approx(998 / std::sqrt(999.0)).epsilon(1e-4));
    }
  }
  const Array pair =
      array(context(), std::vector<std::complex<float>>{{1.2e19F, 1.6e19F}, {-1.2e19F, -1.6e19F}});
  CHECK(stddev(pair).item<double>() == doctest::Approx(2e19));
}

TEST_CASE("ptp is the largest item less the smallest, in the items' type") {
  support::Random random(7);
  const Reference table =
      Reference::generate({301, 44}, [&](const auto&) { return random.between(-99999, 99999); });
  check_along_every_axis(
      table, {{"ptp", [](const Items& items) { return std::ranges::max(items) - std::ranges::min(items); }}});
  for (const Context& on : support::every_context()) {
    // The CPU finishes 3 outputs, and the device 40.
    for (const std::int64_t rows : {3, 40}) {
      const Reference bytes =
          Reference::generate({rows, 1100}, [&](const auto& at) { return random.between(-3 * at[0], 100); });
      check_items(ptp(bytes.on(on, DType::int8), {1}), bytes.reduced({1}, [](const Items& items) {
        const double range = std::ranges::max(items) - std::ranges::min(items);
        return range > 127 ? range - 256 : range;
      }));
    }
    std::vector<float> items(1000);
    items[257] = NAN;
    CHECK(std::isnan(ptp(array(on, items)).item<float>()));
  }
  CHECK(typed_json_of("ptp(int64([[-2**63, 2**63 - 1]]), axis=1, keepdims=True)") == "int64 [[-1]]");
  CHECK(json_of("ptp(float32([inf, inf])), ptp(float32([-inf, 1]))") == R"(["nan", "inf"])");
  check_refused("ptp([True, False])", {"ptp", "bool"});
  check_refused("ptp(complex64([1j]))", {"ptp", "complex64"});
  check_refused("ptp(zeros((0, 3)), axis=0)", {"ptp", "no items"});
  if (support::skips_without_fp64()) return;
  // Rounding first to a long double would give 1.
  CHECK(ptp(array(context(), std::vector{1.0, -0x1p-53 - 0x1p-100})).item<double>() == 1 + 0x1p-52);
}
