#include "host/job/run/step_runner.hpp"

#include <boost/scope_exit.hpp>
#include <utility>

#include "host/job/language/operators.hpp"
#include "host/job/run/loop_passes.hpp"
#include "host/job/run/name_flow.hpp"
#include "host/passes/stray_writes.hpp"

namespace tilecl::detail {
namespace {

/// An array gives its slices along the first axis.
std::int64_t items_to_loop_over(const Value& items) {
  if (items.tuple() != nullptr) return std::ssize(*items.tuple());
  if (items.array() == nullptr || items.array()->ndim() == 0)
    refuse_value("'in'", "a list, a tuple or an array with an axis", items);
  return items.array()->shape()[0];
}

template <class Work>
void in_pass(std::string_view counter, std::int64_t value, Work work) {
  at_place([&] { return fmt::format("{} {}", counter, value); }, work);
}

}  // namespace

void StepRunner::run_all(const JobPlan& plan) {
  if (checkpoints_ != nullptr) {
    kernels_.refuse_variables();
    resumed_ = checkpoints_->resume(interpreter_, tuned_.sets());
  }
  for (Progression& own = descend(); own.step < plan.steps->size(); own = {own.step + 1}) {
    if (!own.is_entered) offer_checkpoint();
    run_outermost((*plan.steps)[own.step]);
    // What nobody is going to read is then never computed.
    for (const std::string& name : plan.dead_after[own.step]) interpreter_.variables().erase(name);
  }
  offer_checkpoint();
}

Progression& StepRunner::descend() {
  if (resumed_.empty()) return position_.emplace_back();
  position_.push_back(std::move(resumed_.front()));
  resumed_.pop_front();
  return position_.back();
}

void StepRunner::offer_checkpoint() {
  if (reports_ != nullptr) reports_->collect();
  if (checkpoints_ == nullptr || !checkpoints_->is_due()) return;
  refuse_stray_writes(*engine_of(interpreter_.context()));
  checkpoints_->write(position_, interpreter_, tuned_.sets(), reports_->finish());
}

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

void StepRunner::run(const Steps& steps, bool may_checkpoint) {
  Progression& own = descend();
  BOOST_SCOPE_EXIT_ALL(&) { position_.pop_back(); };
  for (; own.step < steps.size() && !jump_; own = {own.step + 1}) {
    if (may_checkpoint && own.step > 0 && !own.is_entered) offer_checkpoint();
    run(steps[own.step]);
  }
}

void StepRunner::run(const PrintStep& step) {
  if (reports_ != nullptr) reports_->run(step);
}

void StepRunner::run(const SaveStep& step) {
  if (reports_ != nullptr) reports_->run(step);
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

bool StepRunner::begin_pass(const LoopBody& body) {
  if (!resumed_.empty()) return false;
  start_pass(interpreter_, body);
  offer_checkpoint();
  return true;
}

void StepRunner::complete_pass(const LoopBody& body) {
  run(body.steps);
  end_pass(interpreter_, body);
}

void StepRunner::run(const CountStep& step) {
  Progression& own = position_.back();
  const auto range = if_known(
      [&] { return CountRange::from(own.is_entered ? own.over : interpreter_.evaluate(step.range)); });
  if (!range) return rehearse(step.body, step.name, std::nullopt);
  const std::int64_t count = range->count();
  if (count == 0) return;
  if (is_dry()) return rehearse(step.body, step.name, range->start);
  own.is_entered = true;
  own.over = range->as_value();

  CountedPasses::Hooks hooks{[&](bool is_traced) { run(step.body.steps, !is_traced); }, {}};
  if (checkpoints_ != nullptr) hooks.should_pause = [this] { return checkpoints_->is_due(); };
  CountedPasses passes(interpreter_, step, *range, std::move(hooks), !watch_.counts_steps());
  const std::string counter = step.name + " =";
  while (!leaves_loop() && own.passes < count) {
    const bool is_whole = begin_pass(step.body);
    in_pass(counter, range->at(own.passes), [&] {
      if (!is_whole) complete_pass(step.body);
      own.passes += is_whole ? passes.run(own) : 1;
    });
  }
}

void StepRunner::run(const ListStep& step) {
  Progression& own = position_.back();
  if (!own.is_entered) {
    std::optional<Value> items = if_known([&] { return interpreter_.evaluate(step.items); });
    if (!items) return rehearse(step.body, step.name, std::nullopt);
    own.over = std::move(*items);
    own.is_entered = true;
  }
  const std::int64_t count = items_to_loop_over(own.over);
  if (is_dry() && count > 0) return rehearse(step.body, step.name, indexed(own.over, {std::int64_t{0}}));
  for (; !leaves_loop() && own.passes < count; ++own.passes) {
    if (begin_pass(step.body)) interpreter_.define(step.name, indexed(own.over, {own.passes}));
    in_pass("pass", own.passes + 1, [&] { complete_pass(step.body); });
  }
}

void StepRunner::run(const WhileStep& step) {
  Progression& own = position_.back();
  // A checkpoint within the loop was written after the condition had held.
  bool has_held = std::exchange(own.is_entered, true);
  if (!has_held)
    own.over = if_known([&] { return to_integer(interpreter_.evaluate(step.limit), "'limit'"); }).value_or(0);
  const std::int64_t limit = to_integer(own.over, "'limit'");
  if (limit < 0) refuse("the limit {} is negative", limit);
  if (is_dry()) {
    const std::optional<bool> starts = holds(step.condition, "'while'");
    if (starts != false) rehearse(step.body, starts.has_value());
    return;
  }
  for (; !leaves_loop() && (std::exchange(has_held, false) || *holds(step.condition, "'while'"));
       ++own.passes) {
    if (own.passes == limit)
      throw Error(ErrorKind::assertion,
                  fmt::format("the condition still holds at the limit of {} passes", limit));
    begin_pass(step.body);
    in_pass("pass", own.passes + 1, [&] { complete_pass(step.body); });
  }
}

void StepRunner::run(const BranchStep& step) {
  Progression& own = position_.back();
  if (const std::optional<bool> is_taken = own.is_entered ? !own.is_in_else : holds(step.condition, "'if'")) {
    own.is_entered = true;
    own.is_in_else = !*is_taken;
    return run(*is_taken ? step.steps : step.otherwise);
  }
  rehearse({&step.steps, &step.otherwise}, false);
  NameFlow flow;
  flow.add(step.steps);
  flow.add(step.otherwise);
  if (!flow.certain_at_jumps) return;
  // After a jump that might have been taken, the rest of the pass is as a branch that might be.
  is_reached_ = false;
  for (const std::string& name : carried_) interpreter_.define(name, std::nullopt);
}

void StepRunner::rehearse(const LoopBody& body, const std::string& name, const std::optional<Value>& first) {
  interpreter_.define(name, first);
  carried_.push_back(name);
  rehearse(body, first.has_value());
  carried_.pop_back();
  interpreter_.define(name, std::nullopt);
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
