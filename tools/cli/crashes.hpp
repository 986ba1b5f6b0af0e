#pragma once

#include <tilecl/context.hpp>

// On a CPU a kernel runs in this process, so its wild access ends it.
namespace cli {

/// While it lives, a fatal signal first names the context's last launches.
class CrashGuard {
 public:
  explicit CrashGuard(const tilecl::Context& context);
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;
  ~CrashGuard();
};

/// Call it before a driver starts, as its compiler passes signals on to the handlers that it finds.
void watch_for_crashes();

}  // namespace cli
