#include "host/job/run/tune_trials.hpp"

#include <algorithm>
#include <boost/scope_exit.hpp>
#include <sstream>
#include <tilecl/elementwise.hpp>
#include <tilecl/reduce.hpp>

namespace tilecl::detail {
namespace {

/// A compiler's log is cut down to its first error.
std::string fault_line(const std::string& message) {
  const std::size_t end = message.find('\n');
  if (end == std::string::npos) return message;
  std::istringstream lines(message.substr(end));
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error") != std::string::npos) return "it does not compile: " + line;
  }
  return message.substr(0, end);
}

Array differs(const Array& given, const Array& expected, double tolerance) {
  if (!is_inexact(given.dtype())) return given != expected;
  const Array a = astype(given, widened_half(given.dtype()));
  const Array b = astype(expected, a.dtype());
  const Array size = where(isfinite(b), abs(b), 0);
  // Dividing first keeps the sum finite.
  const Array allowed = tolerance * size + tolerance * sum(size / size.size());
  return ~((a == b) | (isnan(a) & isnan(b)) | (abs(a - b) <= allowed));
}

}  // namespace

double median_of(std::vector<double> seconds) {
  std::ranges::sort(seconds);
  return seconds[(seconds.size() - 1) / 2];
}

TuneTrials::TuneTrials(const KernelStep& step, TuneSpace& space, KernelSteps& kernels,
                       Interpreter& interpreter, double tolerance)
    : step_(step), space_(space), kernels_(kernels), interpreter_(interpreter), tolerance_(tolerance) {
  for (const KernelStep::Argument& argument : step.arguments) {
    const auto found = argument.target() != nullptr ? interpreter.variables().find(*argument.target())
                                                    : interpreter.variables().end();
    if (found == interpreter.variables().end() || found->second->array() == nullptr) continue;
    const Array& x = *found->second->array();
    // An array that is cut into blocks may be far too large to store.
    const bool is_cut = step.blocks && std::ranges::count(step.blocks->arrays, found->first) > 0;
    before_.emplace(found->first, is_cut ? x : x.eval());
  }
}

Values TuneTrials::run(const TuneSpace::Set& set, double& seconds) {
  const std::optional<std::uint64_t> streams = interpreter_.streams();
  BOOST_SCOPE_EXIT_ALL(&) {
    for (const auto& [name, x] : before_) interpreter_.define(name, x);
    interpreter_.rewind_streams(streams);
  };
  space_.take(set);
  kernels_.run(step_, &seconds);
  Values written;
  for (const auto& [name, x] : before_) {
    const Array& now = *interpreter_.variables().at(name)->array();
    if (Handles::node(now) != Handles::node(x)) written.emplace(name, now);
  }
  return written;
}

double TuneTrials::seconds(const TuneSpace::Set& set) {
  double seconds = 0;
  run(set, seconds);
  return seconds;
}

std::string TuneTrials::difference(const Values& results) const {
  for (const auto& [name, before] : before_) {
    if (!results.contains(name) && !expected_->contains(name)) continue;
    const Array& given = results.contains(name) ? *results.at(name).array() : before;
    const Array& expected = expected_->contains(name) ? *expected_->at(name).array() : before;
    if (const auto count = count_nonzero(differs(given, expected, tolerance_)).item<std::int64_t>();
        count > 0)
      return fmt::format("'{}' differs from the first set's in {} of {} items", name, count, given.size());
  }
  return {};
}

KernelTrial TuneTrials::attempt(const TuneSpace::Set& set, std::optional<double> best) {
  constexpr std::size_t most_runs = 9;
  constexpr double enough_seconds = 0.02;
  constexpr double hopeless = 1.3;
  KernelTrial trial{step_.label, space_.defines(set)};
  try {
    // The first run is not timed, since a driver may still compile in it.
    double spent = 0;
    Values results = run(set, spent);
    if (expected_) trial.fault = difference(results);
    if (!trial.fault.empty()) return trial;
    std::vector<double> times{seconds(set)};
    const bool may_win = !best || times[0] < hopeless * *best;
    for (spent = times[0];
         may_win && times.size() < most_runs && (times.size() < 3 || spent < enough_seconds);)
      spent += times.emplace_back(seconds(set));
    trial.seconds = median_of(times);
    if (!expected_) expected_ = std::move(results);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::cancelled) throw;
    // After some faults the device is of no more use, and then this fails too.
    at_place("with the set " + set_text(trial.defines), [&] { engine_of(interpreter_.context())->finish(); });
    trial.fault = fault_line(error.what());
  }
  return trial;
}

}  // namespace tilecl::detail
