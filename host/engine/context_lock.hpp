#pragma once

#include <functional>
#include <mutex>

#include "host/engine/notices.hpp"

namespace tilecl::detail {

/// The one lock of a context, which its holder may take again. Notices are delivered when it is released.
class ContextLock {
 public:
  /// A lock that guards devices also fails after a fork, and waits for their work during an exit.
  ContextLock(Notices& notices, bool guards_devices) : notices_(notices), guards_devices_(guards_devices) {}

  class Scope {
   public:
    explicit Scope(ContextLock& lock);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    ContextLock& lock_;
  };

  /// Runs `work` under the lock, unless another thread holds that.
  void run_if_free(const std::function<void()>& work);
  /// How often its holder has taken it.
  int depth() const { return depth_; }

  /// Releases the lock while `work` runs, however often this thread has taken it.
  void run_released(const std::function<void()>& work);

 private:
  void enter();
  void leave();

  Notices& notices_;
  bool guards_devices_;
  std::recursive_mutex mutex_;
  int depth_ = 0;
};

}  // namespace tilecl::detail
