#include "host/job/run/tune_search.hpp"

#include <algorithm>
#include <cmath>

#include "host/job/run/name_flow.hpp"
#include "host/job/run/tune_order.hpp"
#include "host/job/run/tune_record.hpp"

namespace tilecl::detail {
namespace {

struct TriedSet {
  TuneSpace::Set set;
  KernelTrial trial;
};

constexpr std::size_t most_finalists = 4;
constexpr int final_rounds = 5;

/// The fastest first, and those with a fault last.
void rank_sets(std::span<TriedSet> tried) {
  std::ranges::stable_sort(
      tried, {}, [](const TriedSet& one) { return std::pair(!one.trial.fault.empty(), one.trial.seconds); });
}

/// What the search of one step has found so far. The record always holds its best set.
class Standings {
 public:
  Standings(const std::vector<TuneSpace::Set>& sets, const std::optional<TuneSpace::Set>& stored,
            const TuneRecord& record)
      : sets_(sets), record_(record), order_(sets) {
    if (stored) stored_ = std::ranges::find(sets, *stored) - sets.begin();
  }

  /// The sets come in their order until one has run. The stored one follows, before any other can replace it.
  std::size_t next() const { return !best ? tried.size() : stored_ ? *stored_ : *order_.next(); }
  bool may_stop() const { return best && !stored_; }

  /// Returns the trial, which then says whether it is the best so far.
  KernelTrial add(std::size_t set, KernelTrial trial) {
    const std::optional<double> seconds = trial.fault.empty() ? std::optional(trial.seconds) : std::nullopt;
    order_.learn(set, seconds);
    tried.push_back({sets_[set], trial});
    rank_sets(tried);
    const bool was_stored = stored_ == set;
    if (was_stored) stored_.reset();
    trial.is_best = seconds && (!best || seconds < best);
    if (trial.is_best) best = seconds;
    if (may_stop() && (trial.is_best || was_stored)) record_.write(tried[0].trial.defines, *best);
    return trial;
  }

  std::vector<TriedSet> tried;
  std::optional<double> best;

 private:
  const std::vector<TuneSpace::Set>& sets_;
  const TuneRecord& record_;
  TuneOrder order_;
  std::optional<std::size_t> stored_;  ///< Until it has been tried.
};

/// Times the fastest again, in turns, since the device's speed drifts and the least of many times is lucky.
void run_final(std::span<TriedSet> tried, TuneTrials& trials) {
  const std::size_t working =
      std::ranges::count_if(tried, [](const TriedSet& one) { return one.trial.fault.empty(); });
  const std::span finalists = tried.first(std::min(working, most_finalists));
  if (finalists.size() < 2) return;
  std::vector<std::vector<double>> times(finalists.size());
  for (int round = 0; round < final_rounds; ++round) {
    for (std::size_t at = 0; at < finalists.size(); ++at)
      times[at].push_back(trials.seconds(finalists[at].set));
  }
  for (std::size_t at = 0; at < finalists.size(); ++at) finalists[at].trial.seconds = median_of(times[at]);
  rank_sets(finalists);
}

}  // namespace

TuneSearch::TuneSearch(const Steps& steps, const KernelTuneOptions& options) : options_(options) {
  if (std::isnan(options.seconds) || options.seconds <= 0)
    refuse("the time for the search, {} s, has to be positive", options.seconds);
  if (!std::isfinite(options.tolerance) || options.tolerance < 0)
    refuse("the tolerance {} has to be finite and not negative", options.tolerance);
  for_each_kernel_step(steps, [&](const KernelStep& step) {
    if (step.tune) waiting_.push_back(&step);
  });
  if (waiting_.empty()) refuse(R"(no kernel step has "tune", so there is nothing to search)");
}

double TuneSearch::seconds_left() const {
  return options_.seconds - std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void TuneSearch::reach(const KernelStep& step, TuneSpace& space, KernelSteps& kernels,
                       Interpreter& interpreter) {
  if (std::erase(waiting_, &step) == 0) return;
  Engine& engine = *engine_of(interpreter.context());
  const double at_start = seconds_left();
  const double for_later_steps = at_start - at_start / static_cast<double>(waiting_.size() + 1);
  const std::vector<TuneSpace::Set> sets = space.allowed(SIZE_MAX);
  const TuneRecord record(step, engine);
  TuneTrials trials(step, space, kernels, interpreter, options_.tolerance);
  Standings standings(sets, space.find(record.read()), record);
  std::vector<TriedSet>& tried = standings.tried;
  const auto has_time = [&] {
    const double for_trial = (at_start - seconds_left()) / static_cast<double>(tried.size());
    return seconds_left() - for_trial - 2 * most_finalists * final_rounds * *standings.best > for_later_steps;
  };
  while (tried.size() < sets.size() && (!standings.may_stop() || has_time())) {
    engine.monitor().check();
    const std::size_t next = standings.next();
    const KernelTrial trial = standings.add(next, trials.attempt(sets[next], standings.best));
    if (options_.on_trial) options_.on_trial(trial);
  }
  if (!standings.best)
    refuse("none of its {} sets runs; with the first, {}: {}", sets.size(), set_text(tried[0].trial.defines),
           tried[0].trial.fault);
  if (tried.size() < sets.size())
    engine.notice(
        fmt::format("{}: the time has allowed {} of its {} sets", step.label, tried.size(), sets.size()));

  run_final(tried, trials);
  tried[0].trial.is_best = true;
  record.write(tried[0].trial.defines, tried[0].trial.seconds);
  for (TriedSet& one : tried) trials_.push_back(std::move(one.trial));
  if (waiting_.empty()) throw Done{};
}

}  // namespace tilecl::detail
