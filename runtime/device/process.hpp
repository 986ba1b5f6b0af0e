#pragma once

#include <memory>
#include <utility>

// A driver's threads do not follow a fork, and its compiler is taken apart while the process exits, earlier
// than the program's own static objects. What is here keeps tilecl away from a driver in those states.
namespace tilecl::runtime {

class Queues;

/// Call it before the first call to a driver. It fails where drivers are of no use any more.
void start_using_drivers();
/// Call it after calls to a driver that may have enqueued kernels.
void await_work_at_exit();

/// Whether this process was forked from one that had used a driver.
bool is_forked();
void check_not_forked();

/// Whether the process is exiting, and has come to what the drivers' compilers need.
bool is_compiler_gone();
void check_compiler_exists();

/// Has it called once, when the compilers still exist but their objects for that thread may not. It replaces
/// an earlier one.
void at_end_of_main_thread(void (*last_work)() noexcept);

/// Held around whatever may compile, as even loading a binary does on PoCL. It fails if the compiler is gone.
class Compilation {
 public:
  Compilation() { check_compiler_exists(); }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation();
};

/// While it lives, an exit waits for the kernels on these queues, which a driver may still be compiling.
class AwaitedAtExit {
 public:
  AwaitedAtExit(const Queues& queues, bool is_adopted);
  AwaitedAtExit(const AwaitedAtExit&) = delete;
  AwaitedAtExit& operator=(const AwaitedAtExit&) = delete;
  ~AwaitedAtExit();

 private:
  const Queues& queues_;
};

/// As std::atexit, which does nothing in libtilecl, except that a forked process leaves it out.
void at_exit(void (*handler)());

/// Keeps an object that must not be destroyed, where a leak checker sees it.
void abandon(const void* object) noexcept;

/// As std::make_shared, for an object whose destructor calls a driver or waits for a thread. It is abandoned
/// where that would hang or crash.
template <class T, class... Values>
std::shared_ptr<T> make_driver_object(Values&&... values) {
  return {new T(std::forward<Values>(values)...),
          [](const T* object) { is_forked() || is_compiler_gone() ? abandon(object) : delete object; }};
}

}  // namespace tilecl::runtime
