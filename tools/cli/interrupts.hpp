#pragma once

#include <tilecl/context.hpp>

// Ctrl-C and SIGTERM cancel the work, so that it unwinds and its outputs are published whole or not at all.
// The process then ends by that signal, as a shell expects; at the latest after a moment, as a compiler
// cannot be interrupted.
namespace cli {

/// While it lives, an interrupt cancels the context.
class InterruptGuard {
 public:
  /// With `defers_termination`, SIGTERM only makes is_asked_to_terminate() true, however often it comes.
  InterruptGuard(const tilecl::Context& context, bool defers_termination);
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();
};

bool is_asked_to_terminate();

/// From now until the guard ends, an interrupt comes too late and is dropped: the outputs are being
/// published.
void pass_point_of_no_return();

/// Call it before any thread starts.
void watch_for_interrupts();
/// Ends the process if it has been interrupted.
void honour_interrupt();

}  // namespace cli
