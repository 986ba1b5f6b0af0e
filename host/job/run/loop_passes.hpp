#pragma once

#include "host/core/function.hpp"
#include "host/graph/replay.hpp"
#include "host/job/language/interpreter.hpp"
#include "host/job/run/position.hpp"
#include "host/job/run/steps.hpp"

namespace tilecl::detail {

// These come before and after the steps of each pass of any loop.
void start_pass(Interpreter& interpreter, const LoopBody& body);
void end_pass(Interpreter& interpreter, const LoopBody& body);

struct CountRange {
  std::int64_t start = 0;
  std::int64_t stop = 0;
  std::int64_t step = 1;

  /// From one to three numbers, as Python's `range`.
  static CountRange from(const Value& value);
  Value as_value() const { return Value::tuple_of({start, stop, step}); }
  /// At most INT64_MAX.
  std::int64_t count() const;
  std::int64_t at(std::int64_t pass) const { return static_cast<std::int64_t>(start + Wide{step} * pass); }
};

/// Runs the passes of a counting loop, many of them without their steps if it can: see docs/fusion.md.
class CountedPasses {
 public:
  struct Hooks {
    /// Runs the body's steps once. While they are traced, no checkpoint may come between them.
    std::function<void(bool is_traced)> run_steps;
    /// Whether to return before the passes without steps are over. It may be empty.
    std::function<bool()> should_pause;
  };

  /// Without `may_replay`, only passes of element-wise work run without their steps.
  CountedPasses(Interpreter& interpreter, const CountStep& step, const CountRange& range, Hooks hooks,
                bool may_replay);

  /// Runs the next pass, which start_pass() has begun, and perhaps more. Returns how many in all.
  std::int64_t run(Progression& progression);

 private:
  std::int64_t run_from_steps();
  /// Runs a pass, and then up to `most` - 1 more without the steps if it was purely element-wise.
  std::int64_t run_repeated(std::int64_t most, bool& has_paused);
  /// Records what `run` does, which returns the passes that it has run, and then tries to replay `most` more.
  std::int64_t run_recorded(std::int64_t most, const std::function<std::int64_t()>& run);
  /// How many passes in a row are known to be usual ones, from that one on. It may change the counter.
  std::int64_t usual_passes_from(std::int64_t pass);
  bool is_usual(std::int64_t pass);
  /// Whether the expression reads nothing but plain numbers, and so needs no device.
  bool reads_numbers(const Syntax& expression) const;
  /// The arrays that a pass may change, each in a value that no other name shares. Nothing if a pass carries
  /// another kind of value.
  std::optional<LoopReplay::Variables> loop_variables();
  /// Nothing unless each holds one array.
  std::optional<std::vector<Array>> carried_arrays() const;

  Interpreter& interpreter_;
  const CountStep& step_;
  CountRange range_;
  std::int64_t count_;
  Hooks hooks_;
  int recordings_left_ = 0;  ///< Before it gives up replaying.
  std::int64_t usual_until_ = 0;
  std::optional<LoopReplay> replay_;
};

}  // namespace tilecl::detail
