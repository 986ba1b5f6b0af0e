#include <algorithm>
#include <numeric>
#include <thread>

#include "tests/support/reference.hpp"
#include "tests/support/support.hpp"

using namespace tilecl;
using support::context;

TEST_CASE("a write shows through no copy, view or pending expression") {
  for (const Context& on : {context(), context(support::tiny_limits)}) {
    std::vector<int> items(3000);
    std::iota(items.begin(), items.end(), 0);
    Array x = array(on, items);
    const Array copy = x;
    const Array view = x[Slice{500, 503}];
    const Array pending = x + 1;
    x.assign({Slice{501, 2000}}, -1);
    CHECK(copy.to_vector<int>() == items);
    CHECK(view.to_vector<int>() == std::vector{500, 501, 502});
    CHECK(pending[501].item<int>() == 502);
    std::fill(&items[501], &items[2000], -1);
    CHECK(x.to_vector<int>() == items);

    x.assign({Slice{1}}, x[Slice{0, -1}]);
    std::shift_right(items.begin(), items.end(), 1);
    CHECK(x.to_vector<int>() == items);
  }
}

TEST_CASE("a sole owner writes in place, and a shared array copies only the chunks that it touches") {
  const Context on({.limits = "alloc=4KiB"});
  Array x = arange(on, 10240, DType::int32).eval();
  const std::uint64_t before = on.statistics().peak_device_bytes;
  x.assign({Slice{10, 20}}, 7);
  CHECK(on.statistics().peak_device_bytes == before);
  const Array kept = x;
  x.assign({Slice{10, 20}}, 8);
  CHECK(on.statistics().peak_device_bytes == before + 4096);
  CHECK(kept[10].item<int>() == 7);
  CHECK(x[10].item<int>() == 8);
}

TEST_CASE("a fused reduction is one launch and has no temporary") {
  const Context on;
  constexpr std::int64_t count = 1 << 20;
  const Array x = array(on, std::vector<float>(count, 3));
  const Array y = array(on, std::vector<float>(count, 4));
  CHECK(sum(sqrt(x * x + y * y)).item<double>() == 5 * count);
  CHECK(on.statistics().launches == 1);
  CHECK(on.statistics().peak_device_bytes < 8 * count + 65536);
}

TEST_CASE("distances between n and m points need no n x m temporary") {
  const Context on;
  const Array points = reshape(arange(on, 3000, DType::float32), {1000, 3}).eval();
  const Array apart = points[{Slice{}, NewAxis{}}] - (points + 1);
  CHECK(min(sum(apart * apart, {2}), {1}).to_vector<int>() == std::vector(1000, 3));
  CHECK(on.statistics().peak_device_bytes < 200000);
}

TEST_CASE("a loop of 10,000 steps neither grows the graph nor compiles again") {
  const Context on;
  const Array step = array(on, std::vector{1.0F, 2.0F});
  Array total = step;
  for (int done = 1; done < 10000; ++done) total = total + step;
  CHECK(total.to_vector<int>() == std::vector{10000, 20000});
  CHECK(on.statistics().builds <= 3);
  CHECK(on.statistics().peak_device_bytes < 4096);
}

TEST_CASE("more operands than one kernel takes") {
  Array total = zeros(context(), {2}, DType::int32);
  for (int term = 1; term <= 40; ++term) total = total + array(context(), std::vector{term, -term});
  CHECK(total.to_vector<int>() == std::vector{820, -820});
}

TEST_CASE("products are rounded before they are added, in every kernel") {
  const std::vector<float> items = support::Random(5).floats(1000);
  const Array x = array(context(), items);
  std::vector<float> squares = items;
  for (float& square : squares) square *= square;
  CHECK(count_nonzero(x * x - array(context(), squares)).item<int>() == 0);
}

TEST_CASE("an array outlives its context's handle, and contexts do not mix") {
  const Array x = array(Context(), std::vector{1, 2});
  CHECK(x.to_vector<int>() == std::vector{1, 2});
  support::check_error([&] { x + arange(context(), 2); }, {"different contexts"});
  support::check_error([&] { x.item<int>(); }, {"(2,)"});
}

TEST_CASE("eight threads share one context") {
  const Context& on = context(support::tiny_limits);
  const Array shared = arange(on, 3000, DType::int32) * 2;
  std::vector<std::int64_t> totals(8);
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&, thread] {
      for (int round = 0; round < 5; ++round) {
        Array mine = shared.eval();
        mine.assign({Slice{0, 1000}}, thread);
        totals[thread] += sum(mine).item<std::int64_t>();
      }
    });
  }
  threads.clear();
  for (int thread = 0; thread < 8; ++thread) CHECK(totals[thread] == 5 * (7998000 + 1000 * thread));
}

TEST_CASE("without fp64, defaults are float32 with one notice, and asking for float64 is an error") {
  int notices = 0;
  const Context on({.limits = "fp64=off", .on_notice = [&](std::string_view text) {
                      notices += text.find("fp64") != std::string_view::npos ? 1 : 0;
                    }});
  const Array integers = arange(on, 100, DType::int32);
  CHECK(mean(integers).dtype() == DType::float32);
  CHECK(mean(integers).item<double>() == 49.5);
  CHECK((integers / 2).dtype() == DType::float32);
  CHECK(linspace(on, 0, 1, 3).to_vector<double>() == std::vector{0.0, 0.5, 1.0});
  CHECK(notices == 1);
  CHECK(to_json(evaluate(on,
                         "arange(2e7, dtype=int32)[-1], round(int32([2000000011]), -1), int32([2**24 + 1]) > "
                         "2**24 + 0.5")) == "[19999999, [2000000010], [true]]");
  support::check_error([&] { astype(integers, DType::float64); }, {"float32", on.devices()[0].name});
  support::check_error([&] { array(on, std::vector{1.0}); }, {"float32"});
}
