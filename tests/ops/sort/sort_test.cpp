#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "tests/support/driver.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using support::check_refused;
using support::context;
using support::json_of;
using support::typed_json_of;

namespace {

/// A CPU's shapes; a GPU's, with networks of 256 keys and lines by radix beyond 1,000; and that looking back.
std::vector<Context> sorting_contexts() {
  const std::string small =
      "gpu,network_group=64,network_bytes=16,merged_length=1000,radix_group=64,radix_bytes=16";
  return {context(), context({}, small + ",look_back=0"), context({}, small + ",look_back=1")};
}

/// Random, sorted, reversed, equal and few-valued.
std::vector<std::vector<int>> patterns(std::int64_t size) {
  support::Random random(1);
  std::vector<std::vector<int>> all(5, std::vector<int>(size, -7));
  for (std::int64_t at = 0; at < size; ++at) {
    all[0][at] = static_cast<int>(random.engine()());
    all[1][at] = static_cast<int>(at) - 50;
    all[2][at] = static_cast<int>(50 - at);
    all[4][at] = static_cast<int>(random.between(-1, 1)) * 70000;
  }
  return all;
}

/// The positions that sort each row stably, counted within it.
template <class T, class Less = std::less<>>
std::vector<std::int64_t> stable_order(const std::vector<T>& keys, std::int64_t length, Less less = {}) {
  std::vector<std::int64_t> order(keys.size());
  for (std::int64_t start = 0; start < std::ssize(keys); start += length) {
    const auto row = order.begin() + start;
    std::iota(row, row + length, 0);
    std::stable_sort(row, row + length,
                     [&](auto a, auto b) { return less(keys[start + a], keys[start + b]); });
  }
  return order;
}

void check_rows(const Context& on, std::vector<int> keys, std::int64_t length) {
  CAPTURE(length);
  const Array x = array(on, keys, {std::ssize(keys) / length, length});
  CHECK(argsort(x).to_vector<std::int64_t>() == stable_order(keys, length));
  for (auto row = keys.begin(); row != keys.end(); row += length) std::sort(row, row + length);
  CHECK(sort(x).to_vector<int>() == keys);
}

}  // namespace

TEST_CASE("lines and rows on both sides of each change of algorithm") {
  for (const Context& on : sorting_contexts()) {
    for (const std::int64_t length : {1, 8, 9, 32, 33, 256, 257, 1000, 1001, 2048, 2049, 8193, 65537}) {
      for (const std::vector<int>& keys : patterns(length)) check_rows(on, keys, length);
      if (length < 10000) check_rows(on, patterns(3 * length)[0], length);
    }
  }
}

TEST_CASE("NaN is last and -0 is +0, in either direction, and the bits survive") {
  if (support::skips_without_fp64()) return;
  const std::array specials{0.0, -0.0, std::nan("1"), -std::nan("2"), HUGE_VAL, -HUGE_VAL, 5e-324, 1.5, -1.5};
  support::Random random(2);
  for (const Context& on : {context(), sorting_contexts()[2], context("alloc=4KiB,memory=64KiB")}) {
    for (const std::int64_t size : {300, 70001}) {
      std::vector<double> keys(on.devices()[0].alloc_bytes < 10000 ? std::min<std::int64_t>(size, 5000)
                                                                   : size);
      for (double& key : keys) key = specials.at(random.between(0, specials.size() - 1));
      for (const bool descending : {false, true}) {
        const auto less = [=](double a, double b) {
          return !std::isnan(a) && (std::isnan(b) || (descending ? a > b : a < b));
        };
        const std::vector<double> sorted =
            sort(array(on, keys), {.descending = descending}).to_vector<double>();
        const auto bits = [](double key) { return std::bit_cast<std::uint64_t>(key); };
        CHECK(std::ranges::equal(sorted, stable_order(keys, std::ssize(keys), less), {}, bits,
                                 [&](auto at) { return bits(keys[at]); }));
      }
    }
  }
}

TEST_CASE("a sort larger than the devices stays within their buffers on any keys") {
  support::Driver driver;
  driver.has_own_memory = true;
  const Context on({.device = "all", .limits = "alloc=8KiB,memory=128KiB,host_memory=64KiB"});
  for (const std::vector<int>& keys : patterns(20011)) check_rows(on, keys, 20011);
  check_rows(on, patterns(20000)[0], 100);
  CHECK(driver.devices_used() >= std::min<std::size_t>(on.devices().size(), 2));
}

TEST_CASE("a sort needs one spare copy") {
  const Context on;
  const std::vector<int> keys = patterns(1 << 22)[0];
  sort(array(on, keys)).eval();
  CHECK(on.statistics().peak_device_bytes < 3.05 * 4 * keys.size());
}

TEST_CASE("segments of every class of length") {
  support::Random random(3);
  std::vector<std::int64_t> offsets{3};
  for (const std::int64_t length : {0, 1, 2, 8, 9, 33, 130, 256, 257, 9000, 5, 600})
    offsets.push_back(offsets.back() + length);
  const std::vector<int> keys = patterns(offsets.back() + 4)[0];
  std::vector<int> sorted = keys;
  for (std::size_t at = 1; at < offsets.size(); ++at)
    std::sort(sorted.begin() + offsets[at - 1], sorted.begin() + offsets[at]);
  for (const Context& on : {context(), sorting_contexts()[1], context("alloc=4KiB,memory=64KiB")})
    CHECK(segment_sort(array(on, keys), array(on, offsets)).to_vector<int>() == sorted);
}

TEST_CASE("searches, in a table of several chunks too") {
  std::vector<int> table = patterns(3001)[4];
  std::ranges::sort(table);
  const std::vector values{-70001, -70000, 0, 1, 70000, 70001};
  std::vector<std::int64_t> left;
  std::vector<std::int64_t> right;
  for (const int value : values) {
    left.push_back(std::ranges::lower_bound(table, value) - table.begin());
    right.push_back(std::ranges::upper_bound(table, value) - table.begin());
  }
  for (const Context& on : {context(), context(support::tiny_limits)}) {
    CHECK(searchsorted(array(on, table), array(on, values)).to_vector<std::int64_t>() == left);
    CHECK(searchsorted(array(on, table), array(on, values), Side::right).to_vector<std::int64_t>() == right);
  }
}

TEST_CASE("many keys in a table of many chunks") {
  std::vector<int> table(5001);
  for (std::size_t at = 0; at < table.size(); ++at) table[at] = static_cast<int>(at / 300 * 2);
  std::vector<int> values(700);
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = static_cast<int>(at * 7 % 37) - 2;
  const Context& on = context(support::tiny_limits);
  const auto left = searchsorted(array(on, table), array(on, values)).to_vector<std::int64_t>();
  const auto found = isin(array(on, values), array(on, table)).to_vector<bool>();
  for (std::size_t at = 0; at < values.size(); ++at) {
    CHECK(left[at] == std::ranges::lower_bound(table, values[at]) - table.begin());
    CHECK(found[at] == std::ranges::binary_search(table, values[at]));
  }
}

TEST_CASE("searches compare exactly") {
  CHECK(
      json_of(
          "searchsorted(uint64(2**60 + arange(3)), [-1, 2**60 + 2]), searchsorted([-1, 5], uint64(2**63))") ==
      "[[0, 2], 2]");
  CHECK(json_of("searchsorted(float32([0.7, 0.8]), 0.7), isin(float32([0.1]), 0.1), isin([1], uint64(1))") ==
        "[0, [true], [true]]");
  check_refused("unique([1j])", {"unique"});
  check_refused("quantile([1], 0.5j)", {"q", "complex"});
}

TEST_CASE("what is built on sorts") {
  CHECK(typed_json_of("sort(int8([[3, -1], [-128, 127]]), axis=0, descending=True)") ==
        "int8 [[3, 127], [-128, -1]]");
  CHECK(json_of("sort_by_key([2, 1, 2], [5, 6, 7]), sort_by_key([2, 1], [[1, 2], [3, 4]])[1]") ==
        "[[[1, 2, 2], [6, 5, 7]], [[3, 4], [1, 2]]]");
  CHECK(json_of("unique([2, nan, 1, 2, nan]), unique([])") == "[[1.0, 2.0, \"nan\"], []]");
  CHECK(json_of("unique_counts([3, 1, 3])") == "[[1, 3], [1, 2]]");
  CHECK(json_of("isin([1, 9, 4], [4, 1]), intersect1d([4, 1, 4], [4, 7])") == "[[true, false, true], [4]]");
  CHECK(json_of("median([[4, 1, 2, 9], [1, nan, 2, 3]], axis=1), median([7])") == "[[3.0, \"nan\"], 7.0]");
  CHECK(json_of("quantile([0, 10, 20], [0, 0.25, 1])") == "[0.0, 5.0, 20.0]");
  CHECK(json_of("bincount([3000000, 1, 1], weights=[1, 2, 3])[[0, 1, -1]]") == "[0.0, 5.0, 1.0]");
  check_refused("sort([1j])", {"complex"});
  check_refused("quantile([1], 50)", {"0 to 1", "50"});
  check_refused("sort_by_key([1], [1, 2])", {"(2,)", "(1,)"});
}
