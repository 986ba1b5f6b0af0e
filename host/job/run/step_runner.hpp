#pragma once

#include <utility>

#include "host/graph/replay.hpp"
#include "host/job/run/kernel_steps.hpp"
#include "host/job/run/step_watch.hpp"
#include "host/job/run/tuned_steps.hpp"

namespace tilecl::detail {

/// Runs steps. On a dry context it goes once through each loop, and through every branch that might be taken.
class StepRunner {
 public:
  /// The search may be null.
  StepRunner(Interpreter& interpreter, StepWatch& watch, TuneSearch* search)
      : interpreter_(interpreter),
        watch_(watch),
        kernels_(interpreter, search == nullptr),
        tuned_(interpreter, kernels_, search) {}

  /// For a step that no other holds.
  void run_outermost(const Step& step);

 private:
  void run(const Step& step);
  void run(const Steps& steps);
  void run(const Statement& statement);
  void run(const KernelStep& step);
  void run(const CountStep& step);
  void run(const WhileStep& step);
  void run(const BranchStep& step);
  void run(JumpStep step) { jump_ = step; }
  /// Ends a jump, and says whether it leaves the loop.
  bool leaves_loop() { return std::exchange(jump_, std::nullopt) == JumpStep::leave_loop; }

  void run_pass(const LoopBody& body);
  /// Runs a pass, and then up to `most` - 1 more without the steps if it was purely element-wise. Returns how
  /// many it has run.
  std::int64_t run_passes_alike(const LoopBody& body, std::int64_t most);
  /// Whether the passes may differ in nothing but their arrays, and the device's commands tell all of them.
  bool may_replay(const CountStep& step) const;
  /// Records what `run` does, which returns the passes that it has run, and then tries to replay `most` more.
  /// Returns the passes in all, and drops the replay if the loop has shown that it cannot have one.
  std::int64_t run_recorded(const LoopBody& body, std::optional<LoopReplay>& replay, std::int64_t most,
                            const std::function<std::int64_t()>& run);
  /// The arrays that a pass may change, each in a value that no other name shares. Nothing if a pass carries
  /// another kind of value.
  std::optional<LoopReplay::Variables> loop_variables(const LoopBody& body);
  void start_pass(const LoopBody& body);
  void end_pass(const LoopBody& body);
  /// Nothing unless each holds one array.
  std::optional<std::vector<Array>> arrays_named(const std::vector<std::string>& names) const;
  /// Checks steps that a dry run cannot follow, and then leaves unknown what they might have changed.
  void rehearse(std::initializer_list<const Steps*> ways, bool is_reached,
                const std::vector<std::string>& carried = {});
  void rehearse(const LoopBody& body, bool is_reached);
  /// Nothing if a dry run cannot tell.
  std::optional<bool> holds(const Syntax& condition, std::string_view what);
  bool is_dry() const { return engine_of(interpreter_.context())->is_dry(); }

  Interpreter& interpreter_;
  StepWatch& watch_;
  KernelSteps kernels_;
  TunedSteps tuned_;
  bool is_reached_ = true;
  std::optional<JumpStep> jump_;      ///< Steps are skipped until their loop has seen it.
  std::vector<std::string> carried_;  ///< By the loops that are being rehearsed, with their counters.
};

}  // namespace tilecl::detail
