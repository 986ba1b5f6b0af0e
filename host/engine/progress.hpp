#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <tilecl/context.hpp>

#include "runtime/base/monitor.hpp"

namespace tilecl::detail {

/// Names the passes that this thread starts while it lives, for progress reports and the trace.
class TaskName {
 public:
  TaskName(runtime::Monitor& monitor, std::string_view name);
  TaskName(const TaskName&) = delete;
  TaskName& operator=(const TaskName&) = delete;
  ~TaskName();

 private:
  std::string_view outer_;
  std::optional<runtime::Trace::Span> span_;
};

/// Tells a callback how far long passes have come. It calls from a thread of its own, which holds no lock.
class ProgressReporter {
 public:
  ProgressReporter(std::function<void(const Progress&)> callback, runtime::Monitor& monitor);
  ProgressReporter(const ProgressReporter&) = delete;
  ProgressReporter& operator=(const ProgressReporter&) = delete;
  ~ProgressReporter();

  /// One pass over `items` items. Passes within it count as a part of it.
  class Pass {
   public:
    Pass(ProgressReporter& reporter, std::int64_t items);
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass();

    /// The earlier tiles are done, and one of this many items starts. Throws if the context is cancelled.
    void start_tile(std::int64_t items);

   private:
    friend ProgressReporter;
    ProgressReporter& reporter_;
    std::string_view task_;
    std::chrono::steady_clock::time_point start_;
    std::int64_t total_;
    std::int64_t done_ = 0;
    std::int64_t running_ = 0;
  };

 private:
  void report();

  std::function<void(const Progress&)> callback_;
  runtime::Monitor& monitor_;
  std::mutex mutex_;
  std::condition_variable dismissal_;
  bool dismissed_ = false;
  const Pass* pass_ = nullptr;
  std::thread thread_;
};

}  // namespace tilecl::detail
