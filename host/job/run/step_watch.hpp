#pragma once

#include <chrono>
#include <tilecl/job.hpp>

#include "host/core/refuse.hpp"
#include "host/graph/explanation.hpp"

namespace tilecl::detail {

/// Does the parts of a job under their names: in errors, progress reports, the trace, the profile and the
/// explanation.
class StepWatch {
 public:
  /// The explanation may be null.
  StepWatch(const Context& context, const RunOptions& options, Explanation* explanation)
      : context_(context), options_(options), explanation_(explanation) {}

  /// Whether it keeps an account of each step, which therefore has to run in every pass.
  bool counts_steps() const { return options_.on_step || explanation_ != nullptr; }

  template <class Work>
  void operator()(const std::string& label, Work work) {
    const auto named = [&] {
      runtime::Monitor& monitor = engine_of(context_)->monitor();
      const TaskName name(monitor, label);
      monitor.check();
      explanation_ != nullptr ? explain(label, work) : work();
    };
    at_place(label, [&] { options_.on_step ? profile(label, named) : named(); });
  }

 private:
  /// A step within another is summed over its passes, and reported after the outermost one.
  void profile(const std::string& label, const std::function<void()>& work);
  void explain(const std::string& label, const std::function<void()>& work);

  const Context& context_;
  const RunOptions& options_;
  Explanation* explanation_;
  std::vector<StepProfile> totals_;
};

}  // namespace tilecl::detail
