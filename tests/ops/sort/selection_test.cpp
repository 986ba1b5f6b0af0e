#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "tests/support/support.hpp"

// top_k, short slices of sorts, and quantiles that are selected.
using namespace tilecl;

namespace {

/// With many equal items, both zeros and a few NaNs.
std::vector<float> awkward_items(std::int64_t count, bool with_nan) {
  support::Random random(5);
  std::vector<float> items(count);
  for (float& item : items) {
    item = static_cast<float>(random.between(-count / 8, count / 8)) / 4;
    if (item == 0 && random.one_in(2)) item = -item;
    if (with_nan && random.one_in(static_cast<int>(count / 3))) item = NAN;
  }
  return items;
}

std::vector<std::int64_t> stable_order(std::span<const float> items, bool descending) {
  std::vector<std::int64_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::int64_t a, std::int64_t b) {
    if (std::isnan(items[a]) || std::isnan(items[b])) return !std::isnan(items[a]);
    return descending ? items[a] > items[b] : items[a] < items[b];
  });
  return order;
}

void check_top(const Context& context, std::int64_t rows, std::int64_t length, std::int64_t k, bool largest) {
  CAPTURE(length);
  const std::vector<float> items = awkward_items(rows * length, true);
  const auto [values, positions] =
      top_k(transpose(reshape(array(context, items), {rows, length})), k, {0, largest});
  REQUIRE(positions.shape() == Shape{k, rows});
  std::vector<std::int64_t> expected;
  std::vector<float> expected_values;
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::span line = std::span(items).subspan(row * length, length);
    const std::vector<std::int64_t> order = stable_order(line, largest);
    expected.insert(expected.end(), order.begin(), order.begin() + k);
    for (const std::int64_t at : std::span(order).first(k)) expected_values.push_back(line[at]);
  }
  CHECK(transpose(positions).to_vector<std::int64_t>() == expected);
  CHECK(std::ranges::equal(transpose(values).to_vector<float>(), expected_values, {},
                           std::bit_cast<std::uint32_t, float>, std::bit_cast<std::uint32_t, float>));
}

template <class T>
void check_quantiles(const Context& context, const std::vector<T>& items, std::int64_t rows) {
  const std::int64_t length = std::ssize(items) / rows;
  const std::vector<double> shares{0, 0.3, 0.5, 1};
  const auto found =
      quantile(reshape(array(context, items), {rows, length}), array(context, shares), {.axis = 1})
          .template to_vector<double>();
  for (std::int64_t row = 0; row < rows; ++row) {
    std::vector<double> line(items.begin() + row * length, items.begin() + (row + 1) * length);
    std::ranges::sort(line);
    for (std::size_t at = 0; at < shares.size(); ++at) {
      const double place = shares[at] * static_cast<double>(length - 1);
      const double expected =
          std::lerp(line[static_cast<std::size_t>(place)], line[static_cast<std::size_t>(std::ceil(place))],
                    place - std::floor(place));
      CHECK(found[at * rows + row] == doctest::Approx(expected).epsilon(1e-7));
    }
  }
}

}  // namespace

TEST_CASE("top_k gives the first items of a stable sort, however it finds them") {
  for (const char* tuning : {"cpu", "gpu"}) {
    const Context& context = support::context({}, tuning);
    check_top(context, 3, 50, 50, true);
    check_top(context, 20, 4099, 70, false);
    check_top(context, 1, (1 << 20) + 777, 30, true);
  }
  check_top(support::context("alloc=64KiB,memory=1MiB"), 1, 100003, 9, false);
}

TEST_CASE("top_k takes no items, and refuses more than there are") {
  CHECK(support::json_of("top_k([3, 1, 3], 2), top_k([[1, 2]], 0)[0].shape") == "[[[3, 3], [0, 2]], [1, 0]]");
  support::check_refused("top_k([1, 2], 3)", {"top_k", "from 0 to 2", "not 3"});
  support::check_refused("top_k([1, 2], -1)", {"top_k", "not -1"});
  support::check_refused("top_k([1j], 1)", {"top_k", "complex"});
}

TEST_CASE("a short slice of a sort is selected, and many of them sort once") {
  const Context& context = support::context();
  const std::vector<float> items = awkward_items((1 << 20) + 5, true);
  const std::vector<std::int64_t> order = stable_order(items, false);
  const Array x = array(context, items);
  const std::uint64_t bytes = context.statistics().kernel_bytes;
  CHECK(argsort(x)[Slice{-20, -2}].to_vector<std::int64_t>() ==
        std::vector(order.end() - 20, order.end() - 2));
  CHECK(argsort(x)[Slice{.step = -1}][Slice{0, 9}].to_vector<std::int64_t>() ==
        std::vector(order.rbegin(), order.rbegin() + 9));
  CHECK(context.statistics().kernel_bytes - bytes < 16 * items.size());
  const Array sorted = sort(x);
  CHECK(sorted[Slice{.step = -1}][-1].item<float>() == items[order[0]]);
  CHECK(sort(x)[Slice{.step = -1}].to_vector<float>().back() == items[order[0]]);
  for (const std::int64_t at : {0, 7, 30, 1 << 19, 5}) CHECK(sorted[at].item<float>() == items[order[at]]);
}

TEST_CASE("quantiles of long rows and of a long line agree with the host") {
  if (support::skips_without_fp64()) return;
  for (const char* tuning : {"cpu", "gpu"})
    check_quantiles(support::context({}, tuning), awkward_items(9 * 8200, false), 9);
  const std::vector<float> line = awkward_items((1 << 22) + 2, false);
  check_quantiles(support::context(), line, 1);
  std::vector<std::int16_t> integers(line.size());
  std::ranges::transform(line, integers.begin(),
                         [](float item) { return static_cast<std::int16_t>(item / 8); });
  check_quantiles(support::context("alloc=4MiB"), integers, 1);
}

TEST_CASE("a selected median is NaN only for the rows that have one") {
  const Context& context = support::context();
  for (const std::int64_t length : {40001, (1 << 22) + 1}) {
    Array x = full(context, {2, length}, 3, DType::float32).eval();
    x.assign({0, 5}, -NAN);
    x.assign({1, 5}, INFINITY);
    CHECK(to_json(median(x, {.axis = 1})) == R"(["nan", 3.0])");
  }
}
