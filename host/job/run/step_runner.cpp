#include "host/job/run/step_runner.hpp"

#include <utility>

#include "host/graph/evaluate.hpp"
#include "host/graph/repeat.hpp"
#include "host/job/run/name_flow.hpp"
#include "host/ops/user/stray_writes.hpp"

namespace tilecl::detail {
namespace {

struct CountRange {
  std::int64_t start = 0;
  std::int64_t stop = 0;
  std::int64_t step = 1;

  bool holds(Wide value) const { return step > 0 ? value < stop : value > stop; }
  /// The values from this one on.
  Wide count_from(Wide value) const { return (stop - value + step - (step > 0 ? 1 : -1)) / step; }
};

CountRange range_from(const Value& value) {
  const std::vector<std::int64_t> items = to_integers(value, "an item of 'range'");
  if (items.empty() || items.size() > 3)
    refuse_value("'range'", "[stop], [start, stop] or [start, stop, step]", value);
  if (items.size() == 1) return {0, items[0]};
  if (items.size() == 3 && items[2] == 0) refuse("the step of 'range' is 0");
  return {items[0], items[1], items.size() == 3 ? items[2] : 1};
}

template <class Work>
void in_pass(std::string_view counter, std::int64_t value, Work work) {
  at_place([&] { return fmt::format("{} {}", counter, value); }, work);
}

}  // namespace

void StepRunner::run_outermost(const Step& step) {
  Engine& engine = *engine_of(interpreter_.context());
  try {
    run(step);
  } catch (const Error& error) {
    // A stray write is the likelier cause, and must not be left to the context's next launch.
    if (error.kind() != ErrorKind::machine) refuse_stray_writes(engine);
    throw;
  }
  refuse_stray_writes(engine);
}

void StepRunner::run(const Step& step) {
  watch_(step.label, [&] { std::visit([this](const auto& action) { run(action); }, step.action); });
}

void StepRunner::run(const Steps& steps) {
  for (auto step = steps.begin(); step != steps.end() && !jump_; ++step) run(*step);
}

void StepRunner::run(const Statement& statement) {
  if (statement.target || is_reached_) interpreter_.execute(statement);
}

void StepRunner::run(const KernelStep& step) {
  try {
    step.tune ? tuned_.run(step) : kernels_.run(step);
  } catch (const ValueUnknown&) {
    for (const KernelStep::Argument& argument : step.arguments) {
      if (const std::string* target = argument.target()) interpreter_.forget_items(*target);
    }
  }
}

void StepRunner::run(const CountStep& step) {
  CountRange range;
  try {
    range = range_from(interpreter_.evaluate(step.range));
  } catch (const ValueUnknown&) {
    interpreter_.define(step.name, std::nullopt);
    return rehearse(step.body, false);
  }
  if (is_dry() && range.holds(range.start)) {
    interpreter_.define(step.name, range.start);
    carried_.push_back(step.name);
    rehearse(step.body, true);
    carried_.pop_back();
    return interpreter_.define(step.name, std::nullopt);
  }
  // A loop that has not settled after some passes is not going to.
  constexpr int most_recorded = 8;
  constexpr int fewest_alike = 8;
  const std::string counter = step.name + " =";
  const bool passes_are_alike = step.body.only_assigns_names && !step.body.read.contains(step.name);
  std::optional<LoopReplay> replay;
  if (may_replay(step)) replay.emplace(engine_of(interpreter_.context()));
  for (Wide next = range.start, done = 0; !leaves_loop() && range.holds(next); ++done) {
    // The last pass runs its steps, since it has to assign the other names too.
    const auto before_last = static_cast<std::int64_t>(std::min<Wide>(range.count_from(next) - 1, INT64_MAX));
    if (done == most_recorded || before_last < fewest_alike) replay.reset();
    // The first pass may change the variables' types.
    const bool tries_repeat = passes_are_alike && done == 1 && before_last >= fewest_alike;
    const auto run_steps = [&]() -> std::int64_t {
      if (tries_repeat) return run_passes_alike(step.body, before_last);
      run_pass(step.body);
      return 1;
    };
    const auto value = static_cast<std::int64_t>(next);
    interpreter_.define(step.name, value);
    in_pass(counter, value, [&] {
      next += Wide{range.step} *
              (replay ? run_recorded(step.body, replay, before_last - 1, run_steps) : run_steps());
    });
  }
}

bool StepRunner::may_replay(const CountStep& step) const {
  const Engine& engine = *engine_of(interpreter_.context());
  return engine.devices().size() == 1 && engine.ranks() == nullptr && engine.fuses() &&
         !watch_.counts_steps() && !step.body.reads_clock && !step.body.has_jumps &&
         !step.body.read.contains(step.name);
}

std::optional<LoopReplay::Variables> StepRunner::loop_variables(const LoopBody& body) {
  LoopReplay::Variables arrays;
  for (const auto* names : {&body.carried, &body.written}) {
    for (const std::string& name : *names) {
      const auto found = interpreter_.variables().find(name);
      const Array* x = found != interpreter_.variables().end() ? found->second->array() : nullptr;
      if (x != nullptr && engine_of(*x) == engine_of(interpreter_.context())) {
        found->second = Array(*x);
        arrays.push_back(found->second->array());
      } else if (names == &body.carried) {
        return std::nullopt;
      }
    }
  }
  return arrays;
}

std::int64_t StepRunner::run_recorded(const LoopBody& body, std::optional<LoopReplay>& replay,
                                      std::int64_t most, const std::function<std::int64_t()>& run) {
  start_pass(body);
  std::optional<LoopReplay::Variables> variables = loop_variables(body);
  // A number may become an array in the first pass.
  if (!variables) return run();
  replay->start_pass(*variables);
  const std::optional<std::uint64_t> streams = interpreter_.streams();
  const std::int64_t passes = run();
  start_pass(body);
  variables = loop_variables(body);
  if (passes == 1 && variables && interpreter_.streams() == streams)
    return 1 + replay->end_pass(*variables, most);
  replay.reset();
  return passes;
}

void StepRunner::run(const WhileStep& step) {
  const std::int64_t limit =
      if_known([&] { return to_integer(interpreter_.evaluate(step.limit), "'limit'"); }).value_or(0);
  if (limit < 0) refuse("the limit {} is negative", limit);
  if (is_dry()) {
    const std::optional<bool> starts = holds(step.condition, "'while'");
    if (starts != false) rehearse(step.body, starts.has_value());
    return;
  }
  for (std::int64_t passes = 0; !leaves_loop() && *holds(step.condition, "'while'"); ++passes) {
    if (passes == limit)
      throw Error(ErrorKind::assertion,
                  fmt::format("the condition still holds at the limit of {} passes", limit));
    in_pass("pass", passes + 1, [&] { run_pass(step.body); });
  }
}

void StepRunner::run(const BranchStep& step) {
  const std::optional<bool> is_taken = holds(step.condition, "'if'");
  if (is_taken) return run(*is_taken ? step.steps : step.otherwise);
  rehearse({&step.steps, &step.otherwise}, false);
  NameFlow flow;
  flow.add(step.steps);
  flow.add(step.otherwise);
  if (!flow.certain_at_jumps) return;
  // After a jump that might have been taken, the rest of the pass is as a branch that might be.
  is_reached_ = false;
  for (const std::string& name : carried_) interpreter_.define(name, std::nullopt);
}

void StepRunner::start_pass(const LoopBody& body) {
  engine_of(interpreter_.context())->monitor().check();
  // A lazy array of the last pass would otherwise make a write to its inputs copy them.
  for (const std::string& name : body.dead) interpreter_.variables().erase(name);
}

void StepRunner::end_pass(const LoopBody& body) {
  std::vector<Array> carried;
  for (const std::string& name : body.carried) {
    const auto found = interpreter_.variables().find(name);
    if (found != interpreter_.variables().end()) append_arrays(carried, *found->second);
  }
  evaluate_together(carried, Reader::kernels);
}

void StepRunner::run_pass(const LoopBody& body) {
  start_pass(body);
  run(body.steps);
  end_pass(body);
}

std::optional<std::vector<Array>> StepRunner::arrays_named(const std::vector<std::string>& names) const {
  std::vector<Array> arrays;
  for (const std::string& name : names) {
    const Array* x = interpreter_.variables().at(name)->array();
    if (x == nullptr || engine_of(*x) != engine_of(interpreter_.context())) return std::nullopt;
    arrays.push_back(*x);
  }
  return arrays;
}

std::int64_t StepRunner::run_passes_alike(const LoopBody& body, std::int64_t most) {
  const auto define_carried = [&](const std::vector<Array>& arrays) {
    for (std::size_t at = 0; at < arrays.size(); ++at) interpreter_.define(body.carried[at], arrays[at]);
  };
  std::optional<std::vector<Array>> variables = arrays_named(body.carried);
  if (!variables || variables->empty()) {
    run_pass(body);
    return 1;
  }
  start_pass(body);
  const LoopTrace trace(*variables);
  define_carried(*variables);
  const std::optional<std::uint64_t> streams = interpreter_.streams();
  run(body.steps);
  variables = arrays_named(body.carried);
  variables =
      variables && interpreter_.streams() == streams ? trace.repeated(*variables, most) : std::nullopt;
  variables ? define_carried(*variables) : end_pass(body);
  return variables ? most : 1;
}

void StepRunner::rehearse(const LoopBody& body, bool is_reached) {
  const std::size_t outer = carried_.size();
  rehearse({&body.steps}, is_reached, body.carried);
  carried_.resize(outer);
}

void StepRunner::rehearse(std::initializer_list<const Steps*> ways, bool is_reached,
                          const std::vector<std::string>& carried) {
  NameFlow flow;
  for (const Steps* steps : ways) flow.add(*steps);
  Variables& variables = interpreter_.variables();
  const bool was_reached = std::exchange(is_reached_, is_reached_ && is_reached);
  const Variables before = variables;
  Variables start = variables;
  // A branch may be taken only in a later pass, when these hold something else.
  for (const std::string& name : carried_) {
    if (!is_reached) start[name] = std::nullopt;
  }
  carried_.insert(carried_.end(), carried.begin(), carried.end());
  for (const Steps* steps : ways) {
    variables = start;
    run(*steps);
    jump_.reset();
  }
  is_reached_ = was_reached;
  variables = before;
  for (const std::string& name : flow.written) interpreter_.forget_items(name);
  for (const std::string& name : flow.bound) variables[name] = std::nullopt;
}

std::optional<bool> StepRunner::holds(const Syntax& condition, std::string_view what) {
  return if_known([&] { return to_truth(interpreter_.evaluate(condition), what); });
}

}  // namespace tilecl::detail
