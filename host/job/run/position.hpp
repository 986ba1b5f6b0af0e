#pragma once

#include <deque>
#include <tilecl/value.hpp>

namespace tilecl::detail {

/// How far a run has come in one list of steps.
struct Progression {
  std::size_t step = 0;
  bool is_entered = false;  ///< The step is a loop or a branch, and has begun. Only then do the others count.
  bool is_in_else = false;
  bool is_repeating = false;  ///< The loop has paused among passes that share their launches.
  std::int64_t passes = 0;    ///< That have ended.
  Value over{};               ///< The loop's range as (start, stop, step), its list or its limit.
};

/// From the job's own steps inwards. The last is before its step, or before a pass if it has entered a loop.
using Position = std::deque<Progression>;

}  // namespace tilecl::detail
