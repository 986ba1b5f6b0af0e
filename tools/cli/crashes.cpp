#include "crashes.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>

namespace cli {
namespace {

std::atomic<const tilecl::Context*> running_context = nullptr;
std::atomic_flag has_crashed;

void on_crash(int number) {
  // Several of a driver's threads may crash at once, and the first has to finish its message.
  while (has_crashed.test_and_set()) pause();
  const tilecl::Context* context = running_context;
  if (context != nullptr && *context->last_launches() != '\0') {
    for (const char* text :
         {"tilecl: the process has crashed, perhaps in a kernel of yours: ", context->last_launches(),
          ". With --guard, this names only the launch that is running\n"}) {
      if (write(STDERR_FILENO, text, std::strlen(text)) < 0) break;
    }
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

CrashGuard::CrashGuard(const tilecl::Context& context) { running_context = &context; }

CrashGuard::~CrashGuard() { running_context = nullptr; }

void watch_for_crashes() {
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGTRAP}) std::signal(number, on_crash);
}

}  // namespace cli
