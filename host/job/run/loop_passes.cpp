#include "host/job/run/loop_passes.hpp"

#include <algorithm>

#include "host/graph/evaluate.hpp"
#include "host/graph/repeat.hpp"
#include "host/ops/call/category.hpp"

namespace tilecl::detail {
namespace {

/// A loop that has not settled after so many passes is not going to.
constexpr int most_recorded = 8;
/// The fewest passes for which a way without steps is tried.
constexpr int fewest_alike = 8;

}  // namespace

void start_pass(Interpreter& interpreter, const LoopBody& body) {
  engine_of(interpreter.context())->monitor().check();
  // A lazy array of the last pass would otherwise make a write to its inputs copy them.
  for (const std::string& name : body.dead) interpreter.variables().erase(name);
}

void end_pass(Interpreter& interpreter, const LoopBody& body) {
  std::vector<Array> carried;
  for (const std::string& name : body.carried) {
    const auto found = interpreter.variables().find(name);
    if (found != interpreter.variables().end()) append_arrays(carried, *found->second);
  }
  evaluate_together(carried, Reader::kernels);
}

CountRange CountRange::from(const Value& value) {
  const std::vector<std::int64_t> items = to_integers(value, "an item of 'range'");
  if (items.empty() || items.size() > 3)
    refuse_value("'range'", "[stop], [start, stop] or [start, stop, step]", value);
  if (items.size() == 1) return {0, items[0]};
  if (items.size() == 3 && items[2] == 0) refuse("the step of 'range' is 0");
  return {items[0], items[1], items.size() == 3 ? items[2] : 1};
}

std::int64_t CountRange::count() const {
  return static_cast<std::int64_t>(
      std::clamp<Wide>((Wide{stop} - start + step - (step > 0 ? 1 : -1)) / step, 0, INT64_MAX));
}

CountedPasses::CountedPasses(Interpreter& interpreter, const CountStep& step, const CountRange& range,
                             Hooks hooks, bool may_replay)
    : interpreter_(interpreter), step_(step), range_(range), count_(range.count()), hooks_(std::move(hooks)) {
  const Engine& engine = *engine_of(interpreter.context());
  if (may_replay && step.usual.may_be_replayed && engine.devices().size() == 1 && engine.ranks() == nullptr &&
      engine.fuses())
    recordings_left_ = most_recorded;
}

std::int64_t CountedPasses::run(Progression& progression) {
  const std::int64_t pass = progression.passes;
  // The last pass runs its steps, since it has to assign the other names too. So does the last before a rare
  // one.
  const std::int64_t before_last = count_ - pass - 1;
  const std::int64_t replayable = recordings_left_ > 0 ? usual_passes_from(pass) - 1 : 0;
  interpreter_.define(step_.name, range_.at(pass));
  // The first pass may change the variables' types.
  const bool tries_repeat = std::exchange(progression.is_repeating, false) ||
                            (pass == 1 && before_last >= fewest_alike && step_.body.only_assigns_names &&
                             !step_.body.read.contains(step_.name));
  const auto run_steps = [&] {
    return tries_repeat ? run_repeated(before_last, progression.is_repeating) : run_from_steps();
  };
  if (replayable >= fewest_alike) return run_recorded(replayable - 1, run_steps);
  replay_.reset();
  return run_steps();
}

std::int64_t CountedPasses::run_from_steps() {
  hooks_.run_steps(false);
  end_pass(interpreter_, step_.body);
  return 1;
}

std::int64_t CountedPasses::run_repeated(std::int64_t most, bool& has_paused) {
  const auto define_carried = [&](const std::vector<Array>& arrays) {
    for (std::size_t at = 0; at < arrays.size(); ++at)
      interpreter_.define(step_.body.carried[at], arrays[at]);
  };
  std::optional<std::vector<Array>> variables = carried_arrays();
  if (!variables || variables->empty()) return run_from_steps();
  const LoopTrace trace(*variables);
  define_carried(*variables);
  const std::optional<std::uint64_t> streams = interpreter_.streams();
  hooks_.run_steps(true);
  variables = carried_arrays();
  const auto repeated = variables && interpreter_.streams() == streams
                            ? trace.repeated(*variables, most, hooks_.should_pause)
                            : std::nullopt;
  variables.reset();
  if (!repeated) {
    end_pass(interpreter_, step_.body);
    return 1;
  }
  define_carried(repeated->variables);
  has_paused = repeated->passes < most;
  return repeated->passes;
}

std::int64_t CountedPasses::run_recorded(std::int64_t most, const std::function<std::int64_t()>& run) {
  --recordings_left_;
  std::optional<LoopReplay::Variables> variables = loop_variables();
  // A number may become an array in the first pass.
  if (!variables) return run();
  if (!replay_) replay_.emplace(engine_of(interpreter_.context()));
  replay_->start_pass(*variables);
  const std::optional<std::uint64_t> streams = interpreter_.streams();
  const std::int64_t passes = run();
  start_pass(interpreter_, step_.body);
  variables = loop_variables();
  if (passes > 1 || !variables || interpreter_.streams() != streams) {
    recordings_left_ = 0;
    replay_.reset();
    return passes;
  }
  const std::optional<std::int64_t> replayed = replay_->end_pass(*variables, most, hooks_.should_pause);
  if (replayed) recordings_left_ = most_recorded;
  return 1 + replayed.value_or(0);
}

std::int64_t CountedPasses::usual_passes_from(std::int64_t pass) {
  if (step_.usual.rare_conditions.empty()) return count_ - pass;
  if (usual_until_ <= pass) {
    // The device waits while the conditions are tried, so that is done a stretch at a time.
    constexpr std::int64_t longest_stretch = 4096;
    const std::int64_t end = pass + std::min(count_ - pass, longest_stretch);
    const bool is_known = std::ranges::all_of(step_.usual.rare_conditions,
                                              std::bind_front(&CountedPasses::reads_numbers, this));
    for (usual_until_ = pass; is_known && usual_until_ < end && is_usual(usual_until_);) ++usual_until_;
  }
  return usual_until_ - pass;
}

bool CountedPasses::is_usual(std::int64_t pass) {
  interpreter_.define(step_.name, range_.at(pass));
  try {
    return std::ranges::none_of(step_.usual.rare_conditions, [&](const Syntax& condition) {
      return to_truth(interpreter_.evaluate(condition), "'if'");
    });
  } catch (const Error&) {
    // That pass fails by itself, if the loop gets so far.
    return false;
  }
}

bool CountedPasses::reads_numbers(const Syntax& expression) const {
  if (expression.kind != Syntax::Kind::name || expression.text == step_.name)
    return std::ranges::all_of(expression.children, std::bind_front(&CountedPasses::reads_numbers, this));
  const auto found = interpreter_.variables().find(expression.text);
  return found == interpreter_.variables().end() || found->second->number() != nullptr ||
         found->second->is_none();
}

std::optional<LoopReplay::Variables> CountedPasses::loop_variables() {
  LoopReplay::Variables arrays;
  for (const auto* names : {&step_.usual.carried, &step_.usual.written}) {
    for (const std::string& name : *names) {
      const auto found = interpreter_.variables().find(name);
      const Array* x = found != interpreter_.variables().end() ? found->second->array() : nullptr;
      if (x != nullptr && engine_of(*x) == engine_of(interpreter_.context())) {
        const Category* category = Category::of(*found->second);
        found->second = category != nullptr ? category->on(*x) : Value(*x);
        arrays.push_back(found->second->array());
      } else if (names == &step_.usual.carried) {
        return std::nullopt;
      }
    }
  }
  return arrays;
}

std::optional<std::vector<Array>> CountedPasses::carried_arrays() const {
  std::vector<Array> arrays;
  for (const std::string& name : step_.body.carried) {
    const Array* x = interpreter_.variables().at(name)->array();
    if (x == nullptr || engine_of(*x) != engine_of(interpreter_.context())) return std::nullopt;
    arrays.push_back(*x);
  }
  return arrays;
}

}  // namespace tilecl::detail
