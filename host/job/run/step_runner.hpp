#pragma once

#include <utility>

#include "host/job/run/checkpoint/checkpoints.hpp"
#include "host/job/run/kernel_steps.hpp"
#include "host/job/run/position.hpp"
#include "host/job/run/report_steps.hpp"
#include "host/job/run/step_watch.hpp"
#include "host/job/run/tuned_steps.hpp"

namespace tilecl::detail {

/// Runs steps. On a dry context it goes once through each loop, and through every branch that might be taken.
class StepRunner {
 public:
  /// Each may be null.
  struct Helpers {
    TuneSearch* search = nullptr;
    ReportSteps* reports = nullptr;  ///< Without it, nothing is printed or saved.
    Checkpoints* checkpoints = nullptr;
  };

  StepRunner(Interpreter& interpreter, StepWatch& watch, const Helpers& helpers)
      : interpreter_(interpreter),
        watch_(watch),
        reports_(helpers.reports),
        checkpoints_(helpers.checkpoints),
        kernels_(interpreter, helpers.search == nullptr),
        tuned_(interpreter, kernels_, helpers.search) {}

  /// From their start, or from the checkpoint if there is one. The params and inputs have to be defined.
  void run_all(const JobPlan& plan);

 private:
  void run_outermost(const Step& step);
  void run(const Step& step);
  void run(const Steps& steps, bool may_checkpoint = true);
  void run(const Statement& statement);
  void run(const KernelStep& step);
  void run(const CountStep& step);
  void run(const ListStep& step);
  void run(const WhileStep& step);
  void run(const BranchStep& step);
  void run(JumpStep step) { jump_ = step; }
  void run(const PrintStep& step);
  void run(const SaveStep& step);
  /// Ends a jump, and says whether it leaves the loop.
  bool leaves_loop() { return std::exchange(jump_, std::nullopt) == JumpStep::leave_loop; }

  /// Adds a level to the position: that of the checkpoint while the run is returning there.
  Progression& descend();
  void offer_checkpoint();
  /// Comes before each pass. False if the run is returning to a place within that pass.
  bool begin_pass(const LoopBody& body);
  /// Runs its steps, or those that are left, and ends it.
  void complete_pass(const LoopBody& body);

  /// Checks steps that a dry run cannot follow, and then leaves unknown what they might have changed.
  void rehearse(std::initializer_list<const Steps*> ways, bool is_reached,
                const std::vector<std::string>& carried = {});
  void rehearse(const LoopBody& body, bool is_reached);
  /// For a `for` loop. Without `first`, it is not known to have a pass.
  void rehearse(const LoopBody& body, const std::string& name, const std::optional<Value>& first);
  /// Nothing if a dry run cannot tell.
  std::optional<bool> holds(const Syntax& condition, std::string_view what);
  bool is_dry() const { return engine_of(interpreter_.context())->is_dry(); }

  Interpreter& interpreter_;
  StepWatch& watch_;
  ReportSteps* reports_;
  Checkpoints* checkpoints_;
  KernelSteps kernels_;
  TunedSteps tuned_;
  Position position_;
  Position resumed_;  ///< The levels of the checkpoint's position that the run has yet to descend to.
  bool is_reached_ = true;
  std::optional<JumpStep> jump_;      ///< Steps are skipped until their loop has seen it.
  std::vector<std::string> carried_;  ///< By the loops that are being rehearsed, with their counters.
};

}  // namespace tilecl::detail
