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

sigset_t interrupts() {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGINT);
  sigaddset(&set, SIGTERM);
  return set;
}

bool cancel_guarded() {
  const std::scoped_lock lock(guard_mutex);
  if (guarded != nullptr) guarded->cancel();
  return guarded != nullptr;
}

}  // namespace

InterruptGuard::InterruptGuard(const tilecl::Context& context) {
  const std::scoped_lock lock(guard_mutex);
  guarded = &context;
}

InterruptGuard::~InterruptGuard() {
  const std::scoped_lock lock(guard_mutex);
  guarded = nullptr;
}

void watch_for_interrupts() {
  const sigset_t set = interrupts();
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  std::thread([set] {
    int number = 0;
    sigwait(&set, &number);
    received = number;
    if (cancel_guarded()) std::this_thread::sleep_for(std::chrono::milliseconds(700));
    honour_interrupt();
  }).detach();
}

void honour_interrupt() {
  if (received == 0) return;
  const sigset_t set = interrupts();
  std::signal(received, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
  std::raise(received);
}

}  // namespace cli
