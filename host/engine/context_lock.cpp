#include "host/engine/context_lock.hpp"

#include "host/core/refuse.hpp"
#include "runtime/device/process.hpp"

namespace tilecl::detail {

ContextLock::Scope::Scope(ContextLock& lock) : lock_(lock) {
  // The lock may belong to a thread that did not follow the fork.
  if (lock_.guards_devices_) guarded(runtime::check_not_forked);
  lock_.enter();
}

ContextLock::Scope::~Scope() {
  if (lock_.guards_devices_) runtime::await_work_at_exit();
  lock_.leave();
}

void ContextLock::run_released(const std::function<void()>& work) {
  const int depth = depth_;
  for (int level = 0; level < depth; ++level) leave();
  std::exception_ptr failure;
  try {
    work();
    runtime::check_not_forked();
  } catch (...) {
    failure = std::current_exception();
  }
  for (int level = 0; level < depth; ++level) enter();
  if (failure) std::rethrow_exception(failure);
}

void ContextLock::run_if_free(const std::function<void()>& work) {
  const std::unique_lock attempt(mutex_, std::try_to_lock);
  if (!attempt) return;
  const Scope scope(*this);
  work();
}

void ContextLock::enter() {
  mutex_.lock();
  ++depth_;
}

void ContextLock::leave() {
  std::vector<std::string> notices;
  if (--depth_ == 0) notices = notices_.take();
  mutex_.unlock();
  notices_.deliver(notices);
}

}  // namespace tilecl::detail
