#include "runtime/device/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

#include "runtime/base/error.hpp"
#include "runtime/device/queues.hpp"

namespace tilecl::runtime {
namespace {

std::atomic<bool> forked = false;
std::atomic<bool> compiler_gone = false;
std::atomic<bool> has_unawaited_work = false;
std::atomic<void (*)() noexcept> work_at_exit = nullptr;

struct OpenQueues {
  std::mutex mutex;
  std::map<const Queues*, bool> is_adopted;
};

OpenQueues& open_queues() {
  static auto& all = *new OpenQueues;
  return all;
}

void await_kernels(bool also_adopted) noexcept {
  // An exit has several chances to wait. By the later ones, a driver's objects for this thread may be gone.
  if (forked || !(also_adopted ? has_unawaited_work.exchange(false) : has_unawaited_work.load())) return;
  const std::scoped_lock lock(open_queues().mutex);
  for (const auto& [queues, is_adopted] : open_queues().is_adopted) {
    try {
      // Unlike a finish, a marker does not wait for what other threads go on enqueuing.
      if (also_adopted || !is_adopted)
        cl::WaitForEvents({queues->marker(Queue::compute), queues->marker(Queue::side)});
    } catch (...) {
      // A failed device has nothing left to wait for.
    }
  }
}

/// exit() destroys its thread's objects, the newest first, before any static one of a driver. Another
/// thread than the main one may be merely ending, and then must not wait for the program's own commands.
struct ThreadEnd {
  ~ThreadEnd() {
    const bool is_main = gettid() == getpid();
    const auto work = is_main && !forked ? work_at_exit.exchange(nullptr) : nullptr;
    if (work != nullptr) work();
    await_kernels(is_main);
  }
};

/// The thread that loads the library is nearly always the one that exits, even if only others use a driver.
[[gnu::constructor]] void watch_loading_thread() { [[maybe_unused]] thread_local const ThreadEnd end; }

/// Handlers run in reverse order, so this one precedes the destructors of all that a driver has made so far.
void retire_compiler_at_exit() {
  at_exit([] {
    if (!compiler_gone.exchange(true)) await_kernels(true);
  });
}

}  // namespace

void start_using_drivers() {
  check_not_forked();
  check_compiler_exists();
  [[maybe_unused]] static const int status = pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

void await_work_at_exit() {
  has_unawaited_work.store(true, std::memory_order_relaxed);
  [[maybe_unused]] thread_local const ThreadEnd end;
}

bool is_forked() { return forked; }

void check_not_forked() {
  if (!forked) return;
  fail(Blame::process,
       "this process was forked after tilecl had started OpenCL, whose drivers do not survive a fork; fork "
       "before the first context, or start a new program (in Python, multiprocessing's method 'spawn')");
}

bool is_compiler_gone() { return compiler_gone; }

void check_compiler_exists() {
  if (!compiler_gone) return;
  fail(Blame::process,
       "the process is exiting, and the OpenCL driver can no longer compile what this call needs; make the "
       "call before main returns, rather than from a global's destructor or an exit handler");
}

void at_end_of_main_thread(void (*last_work)() noexcept) { work_at_exit = last_work; }

Compilation::~Compilation() {
  await_work_at_exit();
  retire_compiler_at_exit();
}

AwaitedAtExit::AwaitedAtExit(const Queues& queues, bool is_adopted) : queues_(queues) {
  retire_compiler_at_exit();
  const std::scoped_lock lock(open_queues().mutex);
  open_queues().is_adopted[&queues] = is_adopted;
}

AwaitedAtExit::~AwaitedAtExit() {
  const std::scoped_lock lock(open_queues().mutex);
  open_queues().is_adopted.erase(&queues_);
}

void at_exit(void (*handler)()) {
  const auto run = [](int /*status*/, void* given) {
    if (!forked) reinterpret_cast<void (*)()>(given)();
  };
  on_exit(run, reinterpret_cast<void*>(handler));
}

void abandon(const void* object) noexcept {
  struct Kept {
    const void* object;
    const Kept* next = nullptr;
  };
  // Without a lock, which a thread that did not follow the fork might hold.
  static std::atomic<const Kept*> last = nullptr;
  if (auto* kept = new (std::nothrow) Kept{object}) kept->next = last.exchange(kept);
}

}  // namespace tilecl::runtime
