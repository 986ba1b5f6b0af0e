#include "host/engine/progress.hpp"

#include <utility>

#include "runtime/device/process.hpp"

namespace tilecl::detail {
namespace {

using Clock = std::chrono::steady_clock;

thread_local std::string_view current_task;

}  // namespace

TaskName::TaskName(runtime::Monitor& monitor, std::string_view name)
    : outer_(std::exchange(current_task, name)) {
  if (monitor.trace) span_.emplace(&*monitor.trace, runtime::Trace::Track{"host", "steps"}, name);
}

TaskName::~TaskName() { current_task = outer_; }

ProgressReporter::ProgressReporter(std::function<void(const Progress&)> callback, runtime::Monitor& monitor)
    : callback_(std::move(callback)), monitor_(monitor) {
  if (callback_) thread_ = std::thread(&ProgressReporter::report, this);
}

ProgressReporter::~ProgressReporter() {
  if (!callback_) return;
  {
    const std::scoped_lock lock(mutex_);
    dismissed_ = true;
  }
  dismissal_.notify_one();
  thread_.join();
}

void ProgressReporter::report() {
  constexpr std::chrono::milliseconds interval(100);
  std::optional<Progress> last;
  std::unique_lock lock(mutex_);
  // Late in an exit, a context is abandoned rather than destroyed, and its callback has to end even so.
  while (!dismissal_.wait_for(lock, interval, [&] { return dismissed_ || runtime::is_compiler_gone(); })) {
    if (pass_ != nullptr && Clock::now() - pass_->start_ > 2 * interval) {
      const double done =
          static_cast<double>(pass_->done_) + static_cast<double>(pass_->running_) * monitor_.launch_fraction;
      last = {std::string(pass_->task_), done / static_cast<double>(pass_->total_),
              std::chrono::duration<double>(Clock::now() - pass_->start_).count()};
    } else if (last && !last->ended) {
      last->ended = true;
    } else {
      continue;
    }
    lock.unlock();
    try {
      callback_(*last);
    } catch (...) {
      // There is no caller to give it to.
    }
    lock.lock();
  }
}

ProgressReporter::Pass::Pass(ProgressReporter& reporter, std::int64_t items)
    : reporter_(reporter), task_(current_task), total_(items) {
  if (!reporter_.callback_) return;
  start_ = Clock::now();
  const std::scoped_lock lock(reporter_.mutex_);
  if (reporter_.pass_ == nullptr) reporter_.pass_ = this;
}

ProgressReporter::Pass::~Pass() {
  if (!reporter_.callback_) return;
  const std::scoped_lock lock(reporter_.mutex_);
  if (reporter_.pass_ == this) reporter_.pass_ = nullptr;
}

void ProgressReporter::Pass::start_tile(std::int64_t items) {
  reporter_.monitor_.check();
  if (!reporter_.callback_) return;
  const std::scoped_lock lock(reporter_.mutex_);
  done_ += std::exchange(running_, items);
  reporter_.monitor_.launch_fraction = 0;
}

}  // namespace tilecl::detail
