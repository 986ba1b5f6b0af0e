#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "runtime/base/error.hpp"
#include "runtime/base/launch_log.hpp"
#include "runtime/base/trace.hpp"

namespace tilecl::runtime {

/// Through this, other threads watch and stop the work of a context's devices. It needs no lock.
struct Monitor {
  std::atomic<bool> cancelled = false;
  std::atomic<double> launch_fraction = 0;  ///< How far a launch that is being cut has come.
  std::optional<Trace> trace;
  LaunchLog launches;
  std::function<bool()> should_stop;  ///< It is set before any work starts.

  void check() const {
    if (cancelled || (should_stop && should_stop())) throw Error(Blame::cancel, "cancelled");
  }
};

}  // namespace tilecl::runtime
