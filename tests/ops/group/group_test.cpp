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
using support::typed_json_of;

namespace {

template <class T>
void check_histogram(const Context& on, const std::vector<T>& items, const Bins& bins) {
  const Histogram result = histogram(array(on, items), bins);
  const std::vector<double> edges = result.edges.to_vector<double>();
  std::vector<std::int64_t> counts(edges.size() - 1);
  for (const T item : items) {
    if (item >= edges.front() && item <= edges.back())
      ++counts[std::upper_bound(edges.begin(), edges.end() - 1, static_cast<double>(item)) - edges.begin() -
               1];
  }
  CHECK(result.counts.to_vector<std::int64_t>() == counts);
}

}  // namespace

TEST_CASE("items on and beside every edge") {
  for (const Context& on : support::every_context()) {
    for (const Bins& bins : std::vector<Bins>{{7, {{0.1, 0.9}}},
                                              {256, {{0, 1}}},
                                              {20000, {{-3, 1}}},
                                              {0, {}, {-INFINITY, 0.1, 0.1, 0.3, 5}}}) {
      std::vector<float> items{NAN, INFINITY, -INFINITY};
      for (const float edge : histogram(zeros(on, {0}, DType::float32), bins).edges.to_vector<float>()) {
        if (items.size() < 1000)
          items.insert(items.end(), {std::nextafter(edge, -9.0F), edge, std::nextafter(edge, 9.0F)});
      }
      check_histogram(on, items, bins);
    }
    check_histogram(on, std::vector(5000, 0.5F), {});
  }
  std::vector<std::int64_t> stamps(1000);
  std::iota(stamps.begin(), stamps.end(), 1700000000000000);
  // Without fp64, the edges that come back are too coarse to check by.
  if (support::has_fp64()) check_histogram(context(), stamps, {7});
  check_histogram(context(), std::vector<std::int8_t>{-128, -1, 0, 5, 127}, {1000, {{-300, 300.5}}});
}

TEST_CASE("histograms' options and refusals") {
  CHECK(json_of("histogram([1, 2, 2, 4], bins=[1, 2, 4], weights=[1, 2, 3, 4])") == "[[1, 9], [1, 2, 4]]");
  CHECK(json_of("histogram([3, 3], bins=2, density=True)") == "[[0.0, 2.0], [2.5, 3.0, 3.5]]");
  CHECK(json_of("histogram2d([0, 1, 1, 9], [0, 0, 2, 0], bins=(2, [0, 1, 2]), range=((0, 1), None))[0]") ==
        "[[1.0, 0.0], [1.0, 1.0]]");
  CHECK(json_of("histogram([2**60, 2**60 + 1], bins=array([0, 1, 2]) + 2**60)[0]") == "[1, 1]");
  check_refused("histogram([1, nan])", {"nan", "give a range"});
  check_refused("histogram([1], bins=[2, 1])", {"must not fall"});
  check_refused("histogram([1], bins=0)", {"0 bins"});
  check_refused("histogram(float32([1]), bins=100, range=(1, 1.000001))", {"float32", "100 bins"});
}

TEST_CASE("counts and sums by id, in one window or many") {
  support::Random random(1);
  for (const Context& on : support::every_context()) {
    for (const std::int64_t bins : {3, 300}) {
      const Reference ids =
          Reference::generate({5001}, [&](const auto&) { return random.between(0, bins - 1); });
      const Reference weights =
          Reference::generate({5001}, [&](const auto&) { return random.between(-9, 9); });
      Reference counts{{bins + 2}, std::vector<double>(bins + 2)};
      Reference sums = counts;
      for (std::size_t at = 0; at < ids.items.size(); ++at) {
        counts.items[static_cast<int>(ids.items[at])] += 1;
        sums.items[static_cast<int>(ids.items[at])] += weights.items[at];
      }
      check_items(bincount(ids.on(on, DType::int32), {.minlength = bins + 2}), counts);
      check_items(bincount(ids.on(on, DType::int32), {weights.on(on, DType::float32), bins + 2}), sums);
    }
  }
  CHECK(typed_json_of("bincount([1, 0, 1], weights=[[1, 2], [3, 4], [5, 6]], dtype='int32')") ==
        "int32 [[3, 4], [6, 8]]");
  CHECK(typed_json_of("bincount([])") == "int64 []");
  check_refused("bincount(int8([1, -5]))", {"-5", "position 1"});
  check_refused("bincount([1], weights=[1, 2])", {"(2,)", "1 ids"});
}

TEST_CASE("segments that are empty, tiny and huge") {
  support::Random random(2);
  std::vector<std::int64_t> offsets{5};
  for (const std::int64_t longest : {0, 3, 40, 30000, 2, 700}) {
    for (int count = 0; count < (longest > 1000 ? 2 : longest > 100 ? 20 : 600); ++count)
      offsets.push_back(offsets.back() + random.between(longest / 2, longest));
  }
  for (const std::int64_t columns : {1, 3}) {
    const Reference items = Reference::generate({offsets.back() + 2, columns},
                                                [&](const auto&) { return random.between(-9, 9); });
    const Reference sums = Reference::generate({std::ssize(offsets) - 1, columns}, [&](const auto& at) {
      double sum = 0;
      for (std::int64_t row = offsets[at[0]]; row < offsets[at[0] + 1]; ++row)
        sum += items.items[row * columns + at[1]];
      return sum;
    });
    for (const Context& on : support::every_context())
      check_items(segment_sum(items.on(on, DType::float32), array(on, offsets)), sums);
  }
  CHECK(typed_json_of("segment_sum(int8([100, 100, 1]), [0, 2, 2])") == "int64 [200, 0]");
  CHECK(json_of("segment_min(float32([2, 1, nan]), [0, 2, 2, 3])") == "[1.0, \"inf\", \"nan\"]");
  CHECK(json_of("segment_mean([1, 2], [0, 0, 2])") == "[\"nan\", 1.5]");
  check_refused("segment_sum([1, 2], [0, 2, 1])", {"2 and 1", "positions 1 and 2"});
  check_refused("segment_sum([1, 2], [0, 3])", {"3", "2 rows"});
}

TEST_CASE("a running histogram") {
  RunningStatistics stream(context(), DType::float32, {2, {{0, 1}}});
  stream.push(std::vector{0.1F, 0.5F, 7.0F});
  stream.push(std::vector{1.0F, 0.6F});
  CHECK(stream.histogram().counts.to_vector<int>() == std::vector{1, 3});
  support::check_error([] { RunningStatistics(context(), DType::float32, {}); }, {"range"});
}

TEST_CASE("weights in many bins are summed exactly, or else by sorting") {
  if (support::skips_without_fp64()) return;
  constexpr std::int64_t bins = 600000;
  for (const Context& context : {support::context(), support::context("alloc=32MiB", "gpu")}) {
    const Array ids = array(context, std::vector<int>{7, bins - 1, 7, 7, 0, bins - 1});
    const auto sums_of = [&](const auto& weights) {
      return to_json(
          bincount(ids, {array(context, weights)})[array(context, std::vector<int>{0, 1, 7, bins - 1})]);
    };
    CHECK(sums_of(std::vector{1e20, -0.25, 1.5, -1e20, 0.0, 1e-3}) == "[0.0, 0.0, 1.5, -0.249]");
    CHECK(sums_of(std::vector{1e300, 1.0, 0.0, 1e300, 1e-300, 2.0}) == "[1e-300, 0.0, 2e+300, 3.0]");
    CHECK(sums_of(std::vector<double>{1, INFINITY, 1, 1, NAN, 2}) == R"(["nan", 0.0, 3.0, "inf"])");
    const Array counts = bincount(
        ids, {array(context, std::vector<std::int64_t>{INT64_MAX, 1, -5, 2, 0, -3}), 0, DType::int64});
    CHECK(counts[7].item<std::int64_t>() == INT64_MAX - 3);
    CHECK(counts[-1].item<std::int64_t>() == -2);
  }
}
