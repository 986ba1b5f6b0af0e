#pragma once

#include <chrono>
#include <tilecl/job.hpp>

#include "host/core/refuse.hpp"
#include "host/graph/node.hpp"

namespace tilecl::detail {

/// Does the parts of a job under their names: in errors, progress reports, the trace and the profile.
class StepWatch {
 public:
  StepWatch(const Context& context, const RunOptions& options) : context_(context), options_(options) {}

  template <class Work>
  void operator()(const std::string& label, Work work) {
    const auto named = [&] {
      runtime::Monitor& monitor = engine_of(context_)->monitor();
      const TaskName name(monitor, label);
      monitor.check();
      work();
    };
    at_place(label, [&] { options_.on_step ? profile(label, named) : named(); });
  }

 private:
  /// A step within another is summed over its passes, and reported after the outermost one.
  void profile(const std::string& label, const std::function<void()>& work);

  const Context& context_;
  const RunOptions& options_;
  std::vector<StepProfile> totals_;
};

}  // namespace tilecl::detail
