#include "interrupts.hpp"

#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>

namespace cli {
namespace {

std::mutex guard_mutex;
const tilecl::Context* guarded = nullptr;
std::atomic<int> received = 0;

bool is_too_late = false;
bool is_termination_deferred = false;

/// A signal that the parent ignores, as a shell does for a background job, stays ignored.
sigset_t interrupts() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : {SIGINT, SIGTERM}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&set, number);
  }
  return set;
}

void on_interrupt(int number) {
  std::unique_lock lock(guard_mutex);
  if (is_too_late) return;
  received = number;
  if (number == SIGTERM && is_termination_deferred) return;
  if (guarded != nullptr) {
    guarded->cancel();
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(700));
  }
  honour_interrupt();
}

}  // namespace

InterruptGuard::InterruptGuard(const tilecl::Context& context, bool defers_termination) {
  const std::scoped_lock lock(guard_mutex);
  guarded = &context;
  is_termination_deferred = defers_termination;
}

InterruptGuard::~InterruptGuard() {
  const std::scoped_lock lock(guard_mutex);
  guarded = nullptr;
  is_too_late = false;
  is_termination_deferred = false;
}

bool is_asked_to_terminate() { return received == SIGTERM; }

void pass_point_of_no_return() {
  const std::scoped_lock lock(guard_mutex);
  is_too_late = true;
}

void watch_for_interrupts() {
  const sigset_t set = interrupts();
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  std::thread([set] {
    for (int number = 0; sigwait(&set, &number) == 0;) on_interrupt(number);
  }).detach();
}

void honour_interrupt() {
  if (received == 0) return;
  std::signal(received, SIG_DFL);
  const sigset_t set = interrupts();
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
  std::raise(received);
}

}  // namespace cli
