#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "suite.hpp"

// Scans, selection, histograms, segments and random numbers.
namespace bench {
namespace {

using tilecl::Context;

class SelectCases {
 public:
  explicit SelectCases(Suite& suite)
      : suite_(suite),
        count_(std::int64_t{1} << (28 - suite.settings().shrink)),
        portable_(suite.contexts("vendor_paths=off")[0]) {}

  void run() {
    scans();
    selection();
    histograms();
    sums_by_id();
    segments();
    random_numbers();
  }

 private:
  const Floats& x() {
    if (x_.empty()) x_ = random_floats(count_, 1);
    return x_;
  }

  /// Each item of x, scaled to a whole number below `end`.
  Words words(int end) {
    Words result(count_);
    std::ranges::transform(x(), result.begin(), [=](float item) {
      return static_cast<std::uint32_t>(item * static_cast<float>(end));
    });
    return result;
  }

  /// On a GPU, tilecl's portable form stands among the peers.
  void measure(const std::string& name, double bytes, const Suite::MakeRunner& ours, const Expected& expected,
               std::vector<Contender> peers = {}) {
    if (suite_.device().type != "cpu") {
      peers.push_back({ours(portable_), expected});
      peers.back().runner.name = "tilecl with vendor_paths=off";
    }
    suite_.measure(name, bytes, ours, expected, std::move(peers));
  }

  double bytes(double per_item) const { return per_item * static_cast<double>(count_); }

  void scans() {
    if (suite_.wants("cumsum-uint32")) {
      const Words items = words(256);
      Words sums(count_);
      std::partial_sum(items.begin(), items.end(), sums.begin());
      const Expected expected = listed(sums, 1e-7);
      measure(
          "cumsum-uint32", bytes(8),
          [&](const Context& context) {
            return on_device(
                [a = array(context, items)] { return cumsum(a, {.dtype = tilecl::DType::uint32}); });
          },
          expected, suite_.peers({.work = Work::word_scan, .x = &x(), .words = &items}, expected));
    }
    for (const auto& [name, most] : {std::pair<const char*, std::int64_t>{"cumsum", count_},
                                     {"cumsum-16k", 1 << 14},
                                     {"cumsum-32k", 1 << 15},
                                     {"cumsum-64k", 1 << 16}}) {
      if (!suite_.wants(name)) continue;
      const Floats items(x().begin(), x().begin() + std::min(most, count_));
      std::vector<double> sums(items.size());
      std::inclusive_scan(items.begin(), items.end(), sums.begin(), std::plus{}, 0.0);
      measure(
          name, 8.0 * static_cast<double>(items.size()),
          [&](const Context& context) {
            return on_device([a = array(context, items)] { return cumsum(a); });
          },
          listed(sums, rounding), suite_.peers({Work::scan, &items}, listed(sums, peer_rounding)));
    }
  }

  void selection() {
    if (!suite_.wants("select")) return;
    Floats kept;
    std::ranges::copy_if(x(), std::back_inserter(kept), [](float item) { return item < 0.5F; });
    measure(
        "select", bytes(6),
        [&](const Context& context) { return on_device([a = array(context, x())] { return a[a < 0.5]; }); },
        listed(kept, 0), suite_.peers({Work::select, &x()}, listed(kept, 0)));
  }

  void histograms() {
    for (const bool is_spread : {true, false}) {
      const char* name = is_spread ? "histogram" : "histogram-one";
      if (!suite_.wants(name)) continue;
      const Floats items = is_spread ? x() : Floats(count_, 0.3F);
      std::vector<std::int64_t> counts(histogram_bins);
      for (const float item : items) ++counts[static_cast<int>(item * histogram_bins)];
      measure(
          name, bytes(4),
          [&](const Context& context) {
            return on_device([a = array(context, items)] {
              return histogram(a, {histogram_bins, {{0, 1}}}).counts;
            });
          },
          listed(counts, 1e-7), suite_.peers({Work::histogram, &items}, listed(counts, 1e-7)));
    }
  }

  void sums_by_id() {
    if (!suite_.wants("bincount")) return;
    const Words ids = words(30);
    std::vector<double> sums(30);
    for (std::int64_t at = 0; at < count_; ++at) sums[ids[at]] += x()[at];
    measure(
        "bincount", bytes(8),
        [&](const Context& context) {
          return on_device(
              [a = array(context, ids), weights = array(context, x())] { return bincount(a, {weights}); });
        },
        listed(sums, rounding));
  }

  void segments() {
    for (const bool is_even : {true, false}) {
      const char* name = is_even ? "segments" : "segments-power";
      if (!suite_.wants(name)) continue;
      const Offsets offsets = is_even ? even_offsets(count_, 2000) : power_law_offsets(count_);
      std::vector<double> sums(offsets.size() - 1);
      for (std::size_t at = 0; at < sums.size(); ++at)
        sums[at] = std::accumulate(x().begin() + offsets[at], x().begin() + offsets[at + 1], 0.0);
      measure(
          name, bytes(4) + 12.0 * static_cast<double>(sums.size()),
          [&](const Context& context) {
            return on_device([a = array(context, x()), bounds = array(context, offsets)] {
              return segment_sum(a, bounds);
            });
          },
          listed(sums, rounding),
          suite_.peers({.work = Work::segment_sums, .x = &x(), .offsets = &offsets},
                       listed(sums, peer_rounding)));
    }
  }

  /// Generators differ, so only the mean is checked here.
  void random_numbers() {
    if (!suite_.wants("uniform")) return;
    const auto as_mean = [](Runner runner) {
      runner.result = [items = runner.result] {
        const Floats drawn = items();
        return Floats{
            static_cast<float>(total(std::ssize(drawn), [&](std::int64_t at) { return drawn[at]; }) /
                               static_cast<double>(drawn.size()))};
      };
      return runner;
    };
    const Expected expected = one(0.5, 3 / std::sqrt(count_));
    std::vector<Contender> peers = suite_.peers({Work::uniform, &x()}, expected);
    for (Contender& peer : peers) peer.runner = as_mean(peer.runner);
    measure(
        "uniform", bytes(4),
        [&](const Context& context) {
          return as_mean(on_device([=, this] { return uniform(context, {count_}); }));
        },
        expected, std::move(peers));
  }

  Suite& suite_;
  std::int64_t count_;
  Context portable_;
  Floats x_;
};

}  // namespace

Offsets even_offsets(std::int64_t count, std::int64_t length) {
  Offsets offsets{0};
  while (offsets.back() < count) offsets.push_back(std::min(offsets.back() + length, count));
  return offsets;
}

Offsets power_law_offsets(std::int64_t count) {
  std::mt19937_64 random(7);
  Offsets offsets{0};
  while (offsets.back() < count) {
    const auto length = static_cast<std::int64_t>(0x1p32 / static_cast<double>((random() >> 32) + 1));
    offsets.push_back(std::min(offsets.back() + length, count));
  }
  return offsets;
}

void measure_selection(Suite& suite) { SelectCases(suite).run(); }

}  // namespace bench
