#include "host/job/run/name_flow.hpp"

#include <algorithm>

namespace tilecl::detail {
namespace {

void add_target(NameFlow& flow, const Syntax& target) {
  if (target.kind == Syntax::Kind::name) {
    flow.bound.insert(target.text);
    flow.certain.insert(target.text);
  } else if (target.kind == Syntax::Kind::index) {
    flow.add(target);
    flow.written.insert(target.children[0].text);
  } else {
    for (const Syntax& part : target.children) add_target(flow, part);
  }
}

void add_action(NameFlow& flow, const Statement& statement) {
  flow.add(statement.value);
  if (statement.message) flow.add(*statement.message);
  if (!statement.operation.empty()) flow.add(*statement.target);
  if (statement.target) add_target(flow, *statement.target);
}

void add_action(NameFlow& flow, const KernelStep& step) {
  for (const auto& define : step.program.defines) flow.add(define.second);
  for (const Syntax* part : {&step.global, &step.local, &step.offset, &step.split}) flow.add(*part);
  for (const KernelStep::Argument& argument : step.arguments) {
    flow.add(argument.value);
    if (const std::string* target = argument.target()) flow.written.insert(*target);
  }
  if (step.tune) {
    flow.add(step.tune->where);
    for (const auto& list : step.tune->lists) flow.add(list.second);
  }
  if (!step.blocks) return;
  flow.add(step.blocks->halo);
  flow.add(step.blocks->axis);
  for (const std::string& name : step.blocks->arrays) flow.add({Syntax::Kind::name, name});
}

/// Returns what would be certain if the steps did run.
std::set<std::string> add_optional(NameFlow& flow, const Steps& steps, const std::string& counter = {}) {
  std::set<std::string> certain = flow.certain;
  if (!counter.empty()) add_target(flow, {Syntax::Kind::name, counter});
  flow.add(steps);
  flow.certain.swap(certain);
  return certain;
}

void add_loop(NameFlow& flow, const LoopBody& body, const std::string& counter = {}) {
  auto of_outer_loop = flow.certain_at_jumps;
  add_optional(flow, body.steps, counter);
  flow.certain_at_jumps = std::move(of_outer_loop);
}

void add_action(NameFlow& flow, JumpStep /*step*/) {
  if (!flow.certain_at_jumps) flow.certain_at_jumps = flow.certain;
  std::erase_if(*flow.certain_at_jumps,
                [&](const std::string& name) { return !flow.certain.contains(name); });
}

void add_action(NameFlow& flow, const CountStep& step) {
  flow.add(step.range);
  add_loop(flow, step.body, step.name);
}

void add_action(NameFlow& flow, const ListStep& step) {
  flow.add(step.items);
  add_loop(flow, step.body, step.name);
}

void add_action(NameFlow& flow, const WhileStep& step) {
  flow.add(step.limit);
  flow.add(step.condition);
  add_loop(flow, step.body);
}

void add_action(NameFlow& flow, const BranchStep& step) {
  flow.add(step.condition);
  const std::set<std::string> if_taken = add_optional(flow, step.steps);
  flow.add(step.otherwise);
  std::erase_if(flow.certain, [&](const std::string& name) { return !if_taken.contains(name); });
}

void add_action(NameFlow& flow, const PrintStep& step) {
  for (const PrintEntry& item : step.items) flow.add(item.expression);
  flow.reports = true;
}

void add_action(NameFlow& flow, const SaveStep& step) {
  for (const Syntax& operand : step.operands) flow.add(operand);
  flow.reports = true;
}

/// Whether it has nothing but names, literals and operators.
bool is_arithmetic(const Syntax& expression) {
  using enum Syntax::Kind;
  constexpr std::array kinds{literal, name, unary, binary, comparison, logical, conditional};
  return std::ranges::count(kinds, expression.kind) > 0 &&
         std::ranges::all_of(expression.children, is_arithmetic);
}

bool is_rare(const BranchStep& branch, const NameFlow& of_pass, const std::string& counter) {
  NameFlow condition;
  condition.add(branch.condition);
  return branch.otherwise.empty() && is_arithmetic(branch.condition) && condition.read.contains(counter) &&
         std::ranges::none_of(condition.read,
                              [&](const std::string& name) { return of_pass.bound.contains(name); });
}

}  // namespace

void NameFlow::add(const Syntax& expression) {
  if (expression.kind == Syntax::Kind::name && !certain.contains(expression.text))
    read.insert(expression.text);
  reads_clock = reads_clock || (expression.kind == Syntax::Kind::call && expression.text == "clock");
  for (const Syntax& child : expression.children) add(child);
}

void NameFlow::add(const Step& step) {
  std::visit([this](const auto& action) { add_action(*this, action); }, step.action);
}

void NameFlow::add(const Steps& steps) {
  for (const Step& step : steps) add(step);
}

std::vector<std::vector<std::string>> names_dead_after(const Steps& steps, const NameFlow& afterwards) {
  std::vector<std::vector<std::string>> dead(steps.size());
  std::set<std::string> live = afterwards.read;
  bool clock_follows = afterwards.reads_clock;
  for (std::size_t at = steps.size(); at-- > 0 && !clock_follows;) {
    NameFlow flow;
    flow.add(steps[at]);
    std::set<std::string> used = flow.bound;
    used.insert(flow.read.begin(), flow.read.end());
    std::ranges::copy_if(used, std::back_inserter(dead[at]),
                         [&](const std::string& name) { return !live.contains(name); });
    for (const std::string& name : flow.certain) live.erase(name);
    live.merge(flow.read);
    clock_follows = flow.reads_clock;
  }
  return dead;
}

LoopBody loop_body(Steps steps, const Syntax& condition) {
  NameFlow flow;
  flow.add(condition);
  flow.add(steps);
  LoopBody body{std::move(steps)};
  // The end of a pass is one more way out of it.
  add_action(flow, JumpStep::next_pass);
  for (const std::string& name : flow.bound) {
    if (flow.read.contains(name)) {
      body.carried.push_back(name);
    } else if (flow.certain_at_jumps->contains(name)) {
      body.dead.push_back(name);
    }
  }
  const auto assigns = [](const Step& step) {
    const auto* statement = std::get_if<Statement>(&step.action);
    return statement != nullptr && statement->target;
  };
  body.only_assigns_names =
      std::ranges::all_of(body.steps, assigns) && flow.written.empty() && !flow.reads_clock;
  std::ranges::copy_if(flow.written, std::back_inserter(body.written),
                       [&](const std::string& name) { return !flow.bound.contains(name); });
  body.read = std::move(flow.read);
  return body;
}

UsualPass usual_pass(const LoopBody& body, const std::string& counter) {
  NameFlow all;
  all.add(body.steps);
  UsualPass usual;
  NameFlow flow;
  for (const Step& step : body.steps) {
    const auto* branch = std::get_if<BranchStep>(&step.action);
    if (branch != nullptr && is_rare(*branch, all, counter)) {
      usual.rare_conditions.push_back(branch->condition);
    } else {
      flow.add(step);
    }
  }
  const auto is_bound = [&](const std::string& name) { return flow.bound.contains(name); };
  std::ranges::copy_if(body.carried, std::back_inserter(usual.carried), is_bound);
  std::ranges::remove_copy_if(flow.written, std::back_inserter(usual.written), is_bound);
  usual.may_be_replayed =
      !flow.read.contains(counter) && !flow.reads_clock && !flow.certain_at_jumps && !flow.reports;
  return usual;
}

void for_each_kernel_step(const Steps& steps, const std::function<void(const KernelStep&)>& visit) {
  for (const Step& step : steps) {
    std::visit(
        [&]<class Action>(const Action& action) {
          if constexpr (std::is_same_v<Action, KernelStep>) {
            visit(action);
          } else if constexpr (std::is_same_v<Action, BranchStep>) {
            for_each_kernel_step(action.steps, visit);
            for_each_kernel_step(action.otherwise, visit);
          } else if constexpr (requires { action.body; }) {
            for_each_kernel_step(action.body.steps, visit);
          }
        },
        step.action);
  }
}

}  // namespace tilecl::detail
