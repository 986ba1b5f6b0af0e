#pragma once

#include <optional>
#include <tilecl/tilecl.hpp>

#include "peers.hpp"

namespace bench {

struct Settings {
  std::string device;
  std::vector<std::string> tunings;  ///< tilecl runs once with each.
  std::vector<std::string> cases;    ///< All if empty.
  int shrink = 0;                    ///< The data is 2^shrink times smaller than in docs/performance.md.
  double seconds = 0.25;             ///< For timing each runner.
};

/// The right answer.
struct Expected {
  std::int64_t count = 0;
  std::function<double(std::int64_t)> item;
  double tolerance = 0;  ///< Relative.
  double scale = 0;      ///< Added to an item's size, where sums cancel.
};

inline constexpr double rounding = 1e-5;

/// Peers that add up long runs in float32 are only this close.
inline constexpr double peer_rounding = 1e-2;

/// The items have to outlive it.
template <class T>
Expected listed(const std::vector<T>& items, double tolerance) {
  return {std::ssize(items), [&items](std::int64_t at) { return static_cast<double>(items[at]); }, tolerance};
}

inline Expected one(double value, double tolerance = rounding) {
  return {1, [=](std::int64_t) { return value; }, tolerance};
}

template <class Term>
double total(std::int64_t count, Term term) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum) if (count > 100000)
  for (std::int64_t at = 0; at < count; ++at) sum += term(at);
  return sum;
}

struct Timing {
  std::string name;
  double milliseconds = 0;
  bool correct = false;
};

struct Measurement {
  std::string name;
  double bytes = 0;  ///< That have to be read or written.
  std::vector<Timing> ours{};
  std::vector<Timing> peers{};
};

/// A peer whose answer is to another question, and is checked as such.
struct Contender {
  Runner runner;
  Expected expected;
};

/// Times tilecl beside its peers.
class Suite {
 public:
  using MakeRunner = std::function<Runner(const tilecl::Context&)>;

  /// `on_measured` is called after each case.
  Suite(Settings settings, std::function<void(const Suite&)> on_measured);

  const Settings& settings() const { return settings_; }
  const tilecl::DeviceInfo& device() const { return device_; }
  const std::vector<Measurement>& measurements() const { return measurements_; }
  bool wants(const std::string& name) const;

  /// One for each tuning.
  std::vector<tilecl::Context> contexts(const std::string& limits, const std::string& device = {}) const;

  /// Every peer's way of doing the task on this device.
  std::vector<Contender> peers(const Task& task, const Expected& expected) const;

  /// Runs all in turns, so that they meet the same conditions, and keeps the medians. `ours` may be empty.
  void measure(const std::string& name, double bytes, const MakeRunner& ours, const Expected& expected,
               std::vector<Contender> peers = {}) {
    measure(contexts_, name, bytes, ours, expected, std::move(peers));
  }
  void measure(const std::vector<tilecl::Context>& contexts, const std::string& name, double bytes,
               const MakeRunner& ours, const Expected& expected, std::vector<Contender> peers);

 private:
  Settings settings_;
  std::function<void(const Suite&)> on_measured_;
  std::vector<tilecl::Context> contexts_;
  tilecl::DeviceInfo device_;
  std::vector<Measurement> measurements_;
};

/// Uniform in [0, 1), the same on every run.
void fill_randomly(std::span<float> items, std::uint64_t seed);
Floats random_floats(std::int64_t count, std::uint64_t seed);

Offsets even_offsets(std::int64_t count, std::int64_t length);
/// A segment has at least n items with the chance 1 / n.
Offsets power_law_offsets(std::int64_t count);

/// Times `compute` up to its value on the host, or up to the end of its work on the device.
Runner to_host(std::function<tilecl::Array()> compute);
Runner on_device(std::function<tilecl::Array()> compute);

// The cases, a file for each group.
void measure_core(Suite& suite);
void measure_exact_sums(Suite& suite);
void measure_kernels(Suite& suite);
void measure_selection(Suite& suite);
void measure_order(Suite& suite);
void measure_algebra(Suite& suite);
void measure_streaming(Suite& suite);

}  // namespace bench
