#include <fmt/format.h>

#include <algorithm>
#include <parallel/algorithm>
#include <random>

#include "suite.hpp"

// Sorts of lines, rows and segments.
namespace bench {
namespace {

using tilecl::Array;
using tilecl::Context;

template <class T>
std::vector<T> random_keys(std::int64_t count) {
  constexpr std::int64_t block = 1 << 20;
  std::vector<T> keys(count);
#pragma omp parallel for
  for (std::int64_t first = 0; first < count; first += block) {
    std::mt19937_64 random(first);
    for (std::int64_t at = first; at < std::min(first + block, count); ++at)
      keys[at] = static_cast<T>(random());
  }
  return keys;
}

template <class T>
Floats sorted_on_host(std::vector<T> keys, const Offsets& offsets) {
  const std::int64_t segments = std::ssize(offsets) - 1;
  if (segments == 1) {
    __gnu_parallel::sort(keys.begin(), keys.end());
    return low_bits(keys);
  }
#pragma omp parallel for schedule(dynamic, 16)
  for (std::int64_t at = 0; at < segments; ++at)
    std::sort(keys.begin() + offsets[at], keys.begin() + offsets[at + 1]);
  return low_bits(keys);
}

Runner sorting(const std::function<Array()>& compute) {
  Runner runner = on_device(compute);
  runner.result = [=] { return (compute() & low_mask).to_vector<float>(); };
  return runner;
}

class OrderCases {
 public:
  explicit OrderCases(Suite& suite)
      : suite_(suite), count_(std::int64_t{1} << (28 - suite.settings().shrink)) {}

  void run() {
    const int shrink = suite_.settings().shrink;
    const auto by_rows = [](std::int64_t length) {
      return [=](const Array& x, const Array&) { return sort(reshape(x, {-1, length})); };
    };
    const auto whole = [](const Array& x, const Array& /*offsets*/) { return sort(x); };
    measure<std::uint32_t>(
        "sort", Work::sort,
        [&] {
          return Offsets{0, count_};
        },
        whole);
    // The values are the keys once more, so they come out sorted too.
    measure<std::uint32_t>(
        "sort-pairs", Work::sort_pairs,
        [&] {
          return Offsets{0, count_};
        },
        [](const Array& x, const Array& /*offsets*/) { return sort_by_key(x, x).second; });
    measure<std::int64_t>(
        "sort-int64", Work::sort,
        [&] {
          return Offsets{0, count_ / 2};
        },
        whole);
    measure<std::int32_t>(
        "sort-rows", Work::sort_segments, [&] { return even_offsets((200000L >> shrink) * 2000, 2000); },
        by_rows(2000));
    measure<std::int64_t>(
        "sort-long-rows", Work::sort_segments,
        [&] { return even_offsets(std::max(10000L >> shrink, 2L) * 20000, 20000); }, by_rows(20000));
    measure<std::int32_t>(
        "sort-segments", Work::sort_segments, [&] { return power_law_offsets(count_ / 2); },
        [](const Array& x, const Array& offsets) { return segment_sort(x, offsets); });
    streamed();
  }

 private:
  template <class T>
  void measure(const char* name, Work work, const std::function<Offsets()>& make_offsets,
               const std::function<Array(const Array&, const Array&)>& compute) {
    if (!suite_.wants(name)) return;
    const Offsets offsets = make_offsets();
    const std::vector<T> keys = random_keys<T>(offsets.back());
    const Floats sorted = sorted_on_host(keys, offsets);
    const auto ours = [&](const Context& context) {
      return sorting(
          [=, x = array(context, keys), bounds = array(context, offsets)] { return compute(x, bounds); });
    };
    suite_.measure(
        name, 2.0 * sizeof(T) * static_cast<double>(keys.size()), ours, listed(sorted, 0),
        suite_.peers({.work = work, .x = &sorted, .offsets = &offsets, .keys = &keys}, listed(sorted, 0)));
  }

  /// Too large to sort on the host too, so the result is checked for its order and two sums.
  void streamed() {
    if (!suite_.wants("sort-streamed")) return;
    const std::vector<std::uint32_t> keys = random_keys<std::uint32_t>(8 * count_);
    const std::vector<Context> contexts = suite_.contexts(fmt::format("memory={}", keys.size()));
    const auto checked = [&](const Context& context, bool sorts) {
      const Array x = array(context, keys);
      const auto compute = [=] { return sorts ? sort(x) : (~(~x).eval()).eval(); };
      Runner runner = on_device(compute);
      runner.name = "tilecl, in and out twice";
      runner.result = [=] {
        const Array y = compute();
        const bool rises = !sorts || all(y[tilecl::Slice{1}] >= y[tilecl::Slice{0, -1}]).item<bool>();
        return Floats{rises && ((sum(x) == sum(y)) & (sum(x * x) == sum(y * y))).item<bool>() ? 1.0F : 0.0F};
      };
      return runner;
    };
    suite_.measure(contexts, "sort-streamed", 8.0 * static_cast<double>(keys.size()),
                   [&](const Context& context) { return checked(context, true); }, one(1),
                   {{checked(contexts[0], false), one(1)}});
  }

  Suite& suite_;
  std::int64_t count_;
};

}  // namespace

void measure_order(Suite& suite) { OrderCases(suite).run(); }

}  // namespace bench
