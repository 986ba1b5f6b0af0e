#pragma once

#include <tilecl/job.hpp>

#include "host/job/run/kernel_steps.hpp"
#include "host/job/run/tune_space.hpp"

namespace tilecl::detail {

/// Runs one step with set after set, each time on the arrays as they were before it, and leaves them so.
class TuneTrials {
 public:
  TuneTrials(const KernelStep& step, TuneSpace& space, KernelSteps& kernels, Interpreter& interpreter,
             double tolerance);

  /// The first set that runs gives the results that later ones have to match. One that is much slower than
  /// `best` is timed only once.
  KernelTrial attempt(const TuneSpace::Set& set, std::optional<double> best);
  /// Of one more run.
  double seconds(const TuneSpace::Set& set);

 private:
  /// Returns the arrays that it has written.
  Values run(const TuneSpace::Set& set, double& seconds);
  std::string difference(const Values& results) const;

  const KernelStep& step_;
  TuneSpace& space_;
  KernelSteps& kernels_;
  Interpreter& interpreter_;
  double tolerance_;
  std::map<std::string, Array> before_;
  std::optional<Values> expected_;
};

double median_of(std::vector<double> seconds);

}  // namespace tilecl::detail
