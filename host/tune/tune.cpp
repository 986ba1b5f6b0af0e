#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <tilecl/tune.hpp>

#include "host/core/refuse.hpp"
#include "host/graph/node.hpp"
#include "host/tune/workloads.hpp"
#include "runtime/base/arithmetic.hpp"
#include "runtime/base/file.hpp"
#include "runtime/program/stored_tuning.hpp"

namespace tilecl {
namespace detail {
namespace {

/// Fills several groups, and no pack or tile evenly.
constexpr std::int64_t odd_side = 301;

using KnobValues = std::map<std::string, std::int64_t>;

/// How far a knob is turned. Times are relative to the least so far.
struct Patience {
  double least_gain;
  double most_loss;
  int most_steps_without_gain;
};
/// The first finds the large gains soon. The second spends what time is left on small ones, and on those
/// beyond a loss.
constexpr std::array<Patience, 2> patiences{{{1.015, 1.015, 1}, {1.006, 1.15, 3}}};

/// Turns one knob at a time for as long as that helps, and goes round until nothing changes.
class Search {
 public:
  Search(const ContextOptions& start, const TuneOptions& options) : start_(start), options_(options) {
    const Context context(start);
    if (context.devices().size() > 1 || start.cluster) refuse("tune: choose one device, and no cluster");
    const runtime::Device& device = *engine_of(context)->devices().front();
    device_ = device.description();
    workloads_ = workloads(device_.limits.fp64);
    for (const Workload& workload : workloads_) {
      for (const Knob& knob : workload.knobs)
        best_[knob.name] = device.tuning()[*runtime::Tunable::named(knob.name)];
    }
    const std::int64_t fitting = power_below(std::llround(std::sqrt(device_.limits.memory / 64)));
    side_ =
        std::clamp<std::int64_t>(fitting, odd_side, device_.type == runtime::DeviceType::cpu ? 2048 : 16384);
    start_.device = std::to_string(device_.index);
    start_.on_notice = nullptr;
  }

  const runtime::Description& device() const { return device_; }

  KnobValues run() {
    for (const Patience& patience : patiences) {
      for (KnobValues before; before != best_ && has_time();) {
        before = best_;
        for (const Workload& workload : workloads_) improve(workload, patience);
      }
    }
    return best_;
  }

  /// Knobs act beyond the workload that turned them.
  void check_outcome() const {
    const Context context = context_for({}, best_);
    for (const Workload& workload : workloads_) {
      at_place("tune: nothing is stored, as the best tuning fails on " + workload.family, [&] {
        for (const std::int64_t side : {odd_side, side_}) Trial(context, workload, side).check();
      });
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool has_time() const {
    return std::chrono::duration<double>(Clock::now() - started_).count() < options_.seconds;
  }

  /// Waiting for other groups would hang a device that does not keep them running.
  bool can_turn(const std::string& knob) const {
    if (knob.starts_with("look_back")) return device_.compute_capability > 0;
    return knob != "sub_group" || !device_.sub_group_widths.empty();
  }

  Context context_for(const Workload& workload, const KnobValues& values) const {
    ContextOptions options = start_;
    for (const auto& [name, value] : values) options.tuning += fmt::format(",{}={}", name, value);
    options.tuning += ',' + workload.tuning;
    options.limits += ',' + workload.limits;
    return Context(options);
  }

  /// Infinite for a tuning that fails or gives a wrong answer.
  double seconds_of(const Workload& workload, const KnobValues& values, const std::string& change) const {
    double seconds = HUGE_VAL;
    std::string outcome;
    try {
      const Trial trial(context_for(workload, values), workload, side_);
      trial.check();
      seconds = trial.seconds();
      outcome = fmt::format("{:.3f} ms", 1e3 * seconds);
    } catch (const Error& error) {
      const std::string_view message = error.what();
      outcome = fmt::format("rejected: {}", message.substr(0, message.find('\n')));
    }
    if (options_.on_trial) options_.on_trial(fmt::format("{}, {}: {}", workload.family, change, outcome));
    return seconds;
  }

  void improve(const Workload& workload, const Patience& patience) {
    if (workload.knobs.empty() || !has_time()) return;
    double least = seconds_of(workload, best_, "as it is");
    for (const Knob& knob : workload.knobs) {
      if (can_turn(knob.name) && !walk(workload, knob, 1, patience, least))
        walk(workload, knob, -1, patience, least);
    }
  }

  /// True if it found a gain.
  bool walk(const Workload& workload, const Knob& knob, int direction, const Patience& patience,
            double& least) {
    const std::int64_t first = best_[knob.name];
    std::vector<std::int64_t> ahead = knob.settings;
    std::erase_if(ahead, [&](std::int64_t setting) { return direction * (setting - first) <= 0; });
    if (direction < 0) std::ranges::reverse(ahead);
    int steps_without_gain = 0;
    for (const std::int64_t setting : ahead) {
      if (!has_time()) break;
      KnobValues values = best_;
      values[knob.name] = setting;
      const double seconds = seconds_of(workload, values, fmt::format("{}={}", knob.name, setting));
      if (seconds * patience.least_gain < least) {
        best_ = values;
        least = seconds;
        steps_without_gain = 0;
      } else if (seconds > least * patience.most_loss ||
                 ++steps_without_gain > patience.most_steps_without_gain) {
        break;
      }
    }
    return best_[knob.name] != first;
  }

  Clock::time_point started_ = Clock::now();
  ContextOptions start_;
  const TuneOptions& options_;
  runtime::Description device_;
  std::vector<Workload> workloads_;
  std::int64_t side_ = 0;
  KnobValues best_;
};

}  // namespace
}  // namespace detail

void check_families(const Context& context, const std::function<void(const FamilyVerdict&)>& on_verdict) {
  for (const detail::Workload& workload :
       detail::workloads(detail::engine_of(context)->precision().has_fp64())) {
    FamilyVerdict verdict{workload.family};
    try {
      detail::Trial(context, workload, detail::odd_side).check();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::cancelled) throw;
      verdict.fault = error.what();
    }
    on_verdict(verdict);
  }
}

std::filesystem::path tune(const ContextOptions& device, const TuneOptions& options) {
  return detail::guarded([&] {
    detail::Search search(device, options);
    std::filesystem::path path = runtime::tuning_path(search.device());
    if (path.empty()) detail::refuse("tune: there is no folder for the record; set TILECL_CACHE_DIR");
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    // A folder that cannot be written should cost none of the search.
    runtime::DraftFile draft(path);
    const std::string record = runtime::tuning_record(search.device(), search.run());
    search.check_outcome();
    draft.file().write(0, std::as_bytes(std::span(record)));
    draft.publish();
    return path;
  });
}

}  // namespace tilecl
