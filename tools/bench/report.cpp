#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace bench {
namespace {

/// Bytes a millisecond.
double copy_rate(const Suite& suite) {
  const Measurement& copy = suite.measurements().front();
  return copy.bytes / std::ranges::min(copy.peers, {}, &Timing::milliseconds).milliseconds;
}

double share_of_copy(const Suite& suite, const Measurement& measurement, const Timing& timing) {
  return measurement.bytes / timing.milliseconds / copy_rate(suite);
}

}  // namespace

std::string latest_rows(const Suite& suite) {
  std::string text;
  if (suite.measurements().size() == 1) {
    text =
        fmt::format("{} ({}), copy bandwidth {:.0f} GB/s\n{:<16}{:>10}{:>9}{:>8}  {}\n", suite.device().name,
                    suite.device().driver, copy_rate(suite) / 1e6, "case", "ms", "of copy", "ratio", "who");
  }
  const Measurement& measurement = suite.measurements().back();
  const auto add = [&](const Timing& timing, const std::string& ratio) {
    text += fmt::format("{:<16}{:>10.4f}{:>8.1f}%{:>8}  {}{}\n", measurement.name, timing.milliseconds,
                        100 * share_of_copy(suite, measurement, timing), ratio, timing.name,
                        timing.correct ? "" : "  WRONG RESULT");
  };
  for (const Timing& timing : measurement.ours) add(timing, "");
  for (const Timing& peer : measurement.peers) {
    add(peer, measurement.ours.empty()
                  ? ""
                  : fmt::format("{:.3f}", measurement.ours[0].milliseconds / peer.milliseconds));
  }
  return text;
}

std::string as_json(const Suite& suite) {
  using Json = nlohmann::ordered_json;
  Json cases = Json::array();
  for (const Measurement& measurement : suite.measurements()) {
    const auto listed = [&](const std::vector<Timing>& timings, bool are_peers) {
      Json list = Json::array();
      for (const Timing& timing : timings) {
        list.push_back({{"name", timing.name},
                        {"milliseconds", timing.milliseconds},
                        {"share_of_copy", share_of_copy(suite, measurement, timing)},
                        {"correct", timing.correct}});
        if (are_peers && !measurement.ours.empty())
          list.back()["ratio"] = measurement.ours[0].milliseconds / timing.milliseconds;
      }
      return list;
    };
    cases.push_back({{"name", measurement.name},
                     {"bytes", measurement.bytes},
                     {"tilecl", listed(measurement.ours, false)},
                     {"peers", listed(measurement.peers, true)}});
  }
  const Json report{{"device", suite.device().name},
                    {"driver", suite.device().driver},
                    {"copy_bytes_per_second", 1e3 * copy_rate(suite)},
                    {"cases", cases}};
  return report.dump(2) + '\n';
}

bool all_correct(const Suite& suite) {
  return std::ranges::all_of(suite.measurements(), [](const Measurement& measurement) {
    return std::ranges::all_of(measurement.ours, &Timing::correct);
  });
}

}  // namespace bench
