#pragma once

#include <chrono>

#include "host/job/run/tune_trials.hpp"

namespace tilecl::detail {

/// The search of `tilecl tune JOB`, whose steps share one budget of time.
class TuneSearch {
 public:
  /// Thrown when the last step has been searched, since the rest of the job is of no use.
  struct Done {};

  /// It refuses a job that has nothing to tune.
  TuneSearch(const Steps& steps, const KernelTuneOptions& options);

  /// Searches the step, unless it has before, and stores each new best set at once.
  void reach(const KernelStep& step, TuneSpace& space, KernelSteps& kernels, Interpreter& interpreter);

  const std::vector<KernelTrial>& trials() const { return trials_; }
  const std::vector<const KernelStep*>& waiting() const { return waiting_; }

 private:
  double seconds_left() const;

  const KernelTuneOptions& options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::vector<const KernelStep*> waiting_;
  std::vector<KernelTrial> trials_;
};

}  // namespace tilecl::detail
