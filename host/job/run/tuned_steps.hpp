#pragma once

#include "host/job/run/kernel_steps.hpp"
#include "host/job/run/tune_space.hpp"

namespace tilecl::detail {

class TuneSearch;

/// Runs the kernel steps that have "tune": with their stored set if it is allowed, and else with the first.
class TunedSteps {
 public:
  /// A search, if there is one, gets each step before its first run.
  TunedSteps(Interpreter& interpreter, KernelSteps& kernels, TuneSearch* search)
      : interpreter_(interpreter), kernels_(kernels), search_(search) {}

  void run(const KernelStep& step);

  /// The stored sets that it has read so far, by their steps' labels. It keeps to them.
  using Sets = std::map<std::string, TuneSpace::Defines>;
  Sets& sets() { return stored_; }

 private:
  const TuneSpace::Defines& stored(const KernelStep& step);

  Interpreter& interpreter_;
  KernelSteps& kernels_;
  TuneSearch* search_;
  Sets stored_;
};

}  // namespace tilecl::detail
