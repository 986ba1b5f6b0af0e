#include "suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

namespace bench {
namespace {

double seconds_of(const Runner& runner) {
  const auto start = std::chrono::steady_clock::now();
  runner.run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

bool agrees(const Floats& result, const Expected& expected) {
  if (std::ssize(result) != expected.count) return false;
  std::int64_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
  for (std::int64_t at = 0; at < expected.count; ++at) {
    const double wanted = expected.item(at);
    wrong +=
        std::abs(result[at] - wanted) <= expected.tolerance * (std::abs(wanted) + expected.scale) ? 0 : 1;
  }
  return wrong == 0;
}

std::vector<Timing> time_in_turns(const std::vector<Contender>& contenders, double seconds) {
  constexpr int turns = 5;
  std::vector<std::vector<double>> samples(contenders.size());
  for (const Contender& contender : contenders) contender.runner.run();
  for (int turn = 0; turn < turns; ++turn) {
    for (std::size_t at = 0; at < contenders.size(); ++at) {
      double spent = 0;
      while (spent < seconds / turns) spent += samples[at].emplace_back(seconds_of(contenders[at].runner));
    }
  }
  std::vector<Timing> timings;
  for (std::size_t at = 0; at < contenders.size(); ++at) {
    std::ranges::sort(samples[at]);
    const auto& [runner, expected] = contenders[at];
    timings.push_back(
        {runner.name, 1e3 * samples[at][samples[at].size() / 2], agrees(runner.result(), expected)});
  }
  return timings;
}

}  // namespace

Suite::Suite(Settings settings, std::function<void(const Suite&)> on_measured)
    : settings_(std::move(settings)), on_measured_(std::move(on_measured)) {
  if (settings_.tunings.empty()) settings_.tunings.emplace_back();
  contexts_ = contexts("");
  device_ = contexts_.front().devices().front();
}

std::vector<tilecl::Context> Suite::contexts(const std::string& limits, const std::string& device) const {
  std::vector<tilecl::Context> result;
  for (const std::string& tuning : settings_.tunings) {
    result.emplace_back(
        tilecl::ContextOptions{device.empty() ? settings_.device : device, limits, tuning,
                               [](std::string_view text) { fmt::print(stderr, "{}\n", text); }});
  }
  return result;
}

bool Suite::wants(const std::string& name) const {
  return settings_.cases.empty() || std::ranges::count(settings_.cases, name) > 0;
}

std::vector<Contender> Suite::peers(const Task& task, const Expected& expected) const {
  std::vector<Contender> all;
  const auto add = [&](const Runners& runners) {
    for (const Runner& runner : runners) all.push_back({runner, expected});
  };
#ifdef TILECL_CUDA_PEERS
  add(cuda_peers(task, device_.name));
#endif
  if (device_.type == "cpu") add(loop_peers(task));
  add(opencl_peers(task, device_.name));
  return all;
}

void Suite::measure(const std::vector<tilecl::Context>& contexts, const std::string& name, double bytes,
                    const MakeRunner& ours, const Expected& expected, std::vector<Contender> peers) {
  const std::ptrdiff_t peer_count = std::ssize(peers);
  for (std::size_t at = 0; ours && at < contexts.size(); ++at) {
    peers.push_back({ours(contexts[at]), expected});
    peers.back().runner.name = settings_.tunings[at].empty() ? "tilecl" : "tilecl " + settings_.tunings[at];
  }
  const std::vector<Timing> timings = time_in_turns(peers, settings_.seconds);
  measurements_.push_back({name,
                           bytes,
                           {timings.begin() + peer_count, timings.end()},
                           {timings.begin(), timings.begin() + peer_count}});
  on_measured_(*this);
}

void fill_randomly(std::span<float> items, std::uint64_t seed) {
  constexpr std::int64_t block = 1 << 20;
  const std::int64_t count = std::ssize(items);
#pragma omp parallel for
  for (std::int64_t first = 0; first < count; first += block) {
    std::mt19937 random(seed << 16 | first / block);
    for (std::int64_t at = first; at < std::min(first + block, count); ++at) {
      items[at] = static_cast<float>(random() >> 8) * 0x1p-24F;
    }
  }
}

Floats random_floats(std::int64_t count, std::uint64_t seed) {
  Floats items(count);
  fill_randomly(items, seed);
  return items;
}

Runner to_host(std::function<tilecl::Array()> compute) {
  const auto result = std::make_shared<float>();
  return {{},
          [=, compute = std::move(compute)] { *result = compute().item<float>(); },
          [=] { return Floats{*result}; }};
}

Runner on_device(std::function<tilecl::Array()> compute) {
  const auto result = std::make_shared<std::optional<tilecl::Array>>();
  return {{},
          [=, compute = std::move(compute)] {
            result->reset();
            result->emplace(compute().eval()).context().finish();
          },
          [=] { return (*result)->to_vector<float>(); }};
}

}  // namespace bench
