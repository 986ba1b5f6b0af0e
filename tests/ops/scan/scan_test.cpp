#include <cmath>
#include <numeric>

#include "tests/support/driver.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using support::check_items;
using support::context;
using support::Reference;
using support::small_numbers;
using support::typed_json_of;

namespace {

Reference running_sum(Reference items, int axis, bool exclusive) {
  const Reference given = items;
  const std::int64_t stride =
      std::accumulate(items.shape.begin() + axis + 1, items.shape.end(), 1L, std::multiplies{});
  for (std::int64_t at = 0; at < std::ssize(items.items); ++at) {
    const bool is_first = at / stride % items.shape[axis] == 0;
    items.items[at] = (is_first ? 0 : items.items[at - stride]) + (!exclusive ? given.items[at]
                                                                   : is_first ? 0
                                                                              : given.items[at - stride]);
  }
  return items;
}

}  // namespace

TEST_CASE("lines on both sides of every boundary") {
  for (const Context& on : support::scanning_contexts()) {
    for (const std::int64_t size : {0, 1, 15, 16, 17, 255, 256, 257, 8191, 8193, 32769, 70001}) {
      CAPTURE(size);
      const Reference items = small_numbers({size});
      check_items(cumsum(items.on(on, DType::float32)), running_sum(items, 0, false));
    }
  }
}

TEST_CASE("each axis, inclusive and exclusive") {
  for (const Context& on : support::scanning_contexts()) {
    for (const Shape& shape : std::vector<Shape>{{3, 2052}, {2100, 20}, {5, 700, 20}}) {
      const Reference items = small_numbers(shape);
      const Array x = items.on(on, DType::int32);
      for (int axis = 0; axis < x.ndim(); ++axis) {
        CAPTURE(x.size() + axis);
        const bool exclusive = shape.size() == 3;
        check_items(cumsum(x, {axis, DType::int32, exclusive}), running_sum(items, axis, exclusive));
      }
    }
  }
}

TEST_CASE("the user's operator keeps the order of its operands") {
  support::Random random(4);
  const Reference items =
      Reference::generate({40001}, [&](const auto& at) { return random.one_in(900) ? at[0] : 0; });
  Reference latest = items;
  std::partial_sum(items.items.begin(), items.items.end(), latest.items.begin(),
                   [](double a, double b) { return b != 0 ? b : a; });
  for (const Context& on : support::scanning_contexts())
    check_items(scan(items.on(on, DType::int32), {"b ? b : a", "0"}), latest);
}

TEST_CASE("float scans are accurate and repeat bit for bit") {
  const std::vector<float> items = support::Random(5).floats(1 << 20);
  std::vector<double> sums(items.size());
  std::inclusive_scan(items.begin(), items.end(), sums.begin(), std::plus{}, 0.0);
  for (const Context& on : {context(), support::scanning_contexts().back()}) {
    const Array x = array(on, items);
    const std::vector<float> first = cumsum(x).to_vector<float>();
    CHECK(std::abs(first.back() / sums.back() - 1) < 1e-5);
    for (int run = 0; run < 3; ++run) CHECK(cumsum(x).to_vector<float>() == first);
  }
}

TEST_CASE("types, special values and odd shapes") {
  CHECK(typed_json_of("cumsum(uint8([200, 100]))") == "uint64 [200, 300]");
  CHECK(typed_json_of("cumsum([[200], [100]], axis=1, dtype='uint8', exclusive=True)") == "uint8 [[0], [0]]");
  CHECK(typed_json_of("cumprod([[1, 2], [3, 4]], exclusive=True)") == "int64 [1, 1, 2, 6]");
  CHECK(typed_json_of("cummax(float32([1, 3, nan, 5]))") == "float32 [1.0, 3.0, \"nan\", \"nan\"]");
  CHECK(typed_json_of("cummin([True, False, True], exclusive=True)") == "bool [true, true, false]");
  CHECK(typed_json_of("cumsum([[1, 2], [3, 4]] * array(1).T, axis=0)[::-1]") == "int64 [[4, 6], [1, 2]]");
  // Later items overflow among themselves, but not after the first.
  CHECK(support::json_of("max(cumprod(float32(where(arange(99) == 0, 0, 1e30))))") == "0.0");
  support::check_refused("cumsum([1], axis=1)", {"cumsum", "axis 1"});
}

TEST_CASE("a scan passes its carry between devices") {
  const support::Driver driver;
  const Context on({.device = "all", .limits = "memory=64KiB"});
  const Reference items = small_numbers({30000});
  check_items(cumsum(items.on(on, DType::float32)), running_sum(items, 0, false));
  CHECK(driver.devices_used() >= std::min<std::size_t>(on.devices().size(), 2));
}

TEST_CASE("diff agrees with the binomial formula along each axis") {
  const Reference items = small_numbers({23, 301});
  for (const Context& on : {context(), context(support::tiny_limits)}) {
    for (const int axis : {0, 1}) {
      for (const int n : {0, 1, 4, 9}) {
        CAPTURE(n);
        Shape shape = items.shape;
        shape[axis] -= n;
        const Reference wanted = Reference::generate(shape, [&](Reference::Position at) {
          double sum = 0;
          double weight = n % 2 == 0 ? 1 : -1;
          for (int k = 0; k <= n; ++k, ++at[axis]) {
            sum += weight * items.at(at);
            weight = -weight * (n - k) / (k + 1);
          }
          return sum;
        });
        check_items(diff(items.on(on, DType::int32), {n, axis}), wanted);
      }
    }
  }
}

TEST_CASE("diff keeps the type, and takes any order") {
  CHECK(typed_json_of("diff(uint8([[3, 1, 2]]))") == "uint8 [[254, 1]]");
  CHECK(typed_json_of("diff([True, True, False, True])") == "bool [false, true, true]");
  CHECK(typed_json_of("diff(float32([[1, 2], [4, 8]]), 2**62)") == "float32 [[], []]");
  CHECK(diff(zeros(context(), {0, 1L << 40}), {1L << 39}).shape() == Shape{0, 1L << 39});
  // Modulo 2, only the outer binomial coefficients of a power of two remain.
  CHECK(support::json_of("diff(arange(1027) == 1, 1024)") == "[false, true, false]");
  support::check_refused("diff([1, 2], -1)", {"diff", "negative"});
  support::check_refused("diff(array(1))", {"diff", "at least one axis"});
  support::check_refused("diff([1, 2], axis=1)", {"diff", "axis 1"});
}
