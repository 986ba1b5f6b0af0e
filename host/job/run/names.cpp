#include "host/job/run/names.hpp"

#include <algorithm>

#include "host/core/refuse.hpp"
#include "host/job/language/attributes.hpp"
#include "host/ops/function_table.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::detail {

void NameChecker::check(const Syntax& expression) const {
  // Its changes would be lost.
  if (updates_in_place(expression))
    refuse("{} has to be a step of its own", dotted_name(expression).value_or("'at'"));
  check_call_or_value(expression);
}

void NameChecker::check_call_or_value(const Syntax& expression) const {
  if (expression.kind == Syntax::Kind::name) check_variable(expression.text);
  if (expression.kind == Syntax::Kind::call) check_call(expression);
  if (expression.kind == Syntax::Kind::attribute || expression.kind == Syntax::Kind::method)
    return check_dotted(expression);
  for (const Syntax& child : expression.children) check(child);
}

void NameChecker::check_dotted(const Syntax& syntax) const {
  const std::optional<std::string> member =
      module_member(syntax, [&](const std::string& name) { return defined_.contains(name); });
  for (const Syntax& child : std::span(syntax.children).subspan(member ? 1 : 0)) check(child);
  if (syntax.kind == Syntax::Kind::attribute)
    return member ? check_member(*member) : check_attribute(syntax.text);
  if (member) {
    builtin_named(*member).match({syntax.words.begin() + 1, syntax.words.end()});
  } else if (const Syntax& owner = syntax.children[0];
             owner.kind == Syntax::Kind::name && is_module(owner.text) &&
             find_builtin(owner.text + '.' + syntax.text) != nullptr && !is_method(syntax.text)) {
    refuse("the job's own name '{0}' hides the module, so there is no {0}.{1}; rename it", owner.text,
           syntax.text);
  } else {
    check_method(syntax.text, syntax.words);
  }
}

void NameChecker::check(const Statement& statement) {
  statement.is_call ? check_call_or_value(statement.value) : check(statement.value);
  if (statement.message) check(*statement.message);
  if (!statement.operation.empty()) check(*statement.target);
  if (statement.target) define_targets(*statement.target);
}

void NameChecker::check(const Steps& steps) {
  for (const Step& step : steps)
    at_place(step.label, [&] { std::visit([this](const auto& action) { check(action); }, step.action); });
}

void NameChecker::check(const ProgramEntry& program) const {
  for (const auto& define : program.defines)
    at_place(define_label(define.first), [&] { check(define.second); });
}

void NameChecker::check(const KernelStep& step) {
  std::vector<std::string> lent;
  const auto lend = [&](const std::string& name) {
    if (defined_.insert(name).second) lent.push_back(name);
  };
  if (step.tune) {
    at_place("'tune'", [&] {
      for (const auto& list : step.tune->lists) {
        if (defined_.contains(list.first))
          refuse("the job already has the name '{}'; rename one of them", list.first);
        at_place(fmt::format("'{}'", list.first), [&] { check(list.second); });
      }
      for (const auto& list : step.tune->lists) lend(list.first);
      at_place("'where'", [&] { check(step.tune->where); });
    });
  }
  if (step.blocks) {
    check(step.blocks->halo);
    check(step.blocks->axis);
    for (const std::string& name : step.blocks->arrays) check_variable(name);
    lend("block_start");
  }
  check(step.program);
  for (const KernelStep::Argument& argument : step.arguments) check(argument.value);
  for (const Syntax* part : {&step.global, &step.local, &step.offset, &step.split}) check(*part);
  for (const std::string& name : lent) defined_.erase(name);
}

void NameChecker::check(const CountStep& step) {
  check(step.range);
  define(step.name);
  check(step.body);
}

void NameChecker::check(const ListStep& step) {
  check(step.items);
  define(step.name);
  check(step.body);
}

void NameChecker::check(const PrintStep& step) const {
  for (const PrintEntry& item : step.items) check(item.expression);
}

void NameChecker::check(const SaveStep& step) const {
  for (const Syntax& operand : step.operands) check(operand);
}

void NameChecker::check(const WhileStep& step) {
  check(step.condition);
  check(step.limit);
  check(step.body);
}

void NameChecker::check(const BranchStep& step) {
  check(step.condition);
  check(step.steps);
  check(step.otherwise);
}

void NameChecker::check(const LoopBody& body) {
  // Under a condition, a step may read what a later one assigned in the pass before.
  const auto is_branch = [](const Step& step) {
    return !std::holds_alternative<Statement>(step.action) &&
           !std::holds_alternative<KernelStep>(step.action) &&
           !std::holds_alternative<PrintStep>(step.action) && !std::holds_alternative<SaveStep>(step.action);
  };
  if (std::ranges::any_of(body.steps, is_branch)) defined_.insert(body.carried.begin(), body.carried.end());
  check(body.steps);
}

void NameChecker::check_call(const Syntax& call) const {
  if (std::ranges::count(functions_, call.text) > 0) {
    if (!call.words.empty() && !call.words.back().empty()) refuse("{} takes no keywords", call.text);
    return;
  }
  if (const std::string hint = runtime::suggestion(call.text, functions_);
      find_builtin(call.text) == nullptr && !hint.empty())
    refuse("unknown function '{}'{}", call.text, hint);
  builtin_named(call.text).match(call.words);
}

void NameChecker::check_variable(const std::string& name) const {
  if (defined_.contains(name) || predefined(name)) return;
  std::vector<std::string> known(defined_.begin(), defined_.end());
  known.insert(known.end(), {"True", "False", "None", "inf", "nan", "device"});
  const std::string hint = runtime::suggestion(name, known);
  // Many a misspelt variable is also the name of one of NumPy's functions.
  if (const Builtin* row = find_builtin(name); row != nullptr && (hint.empty() || row->name == name))
    refuse("'{0}' is a function, not a variable; call it as {0}(...)", name);
  refuse("unknown name '{}'{}", name, hint.empty() ? "; no param, input or earlier step defines it" : hint);
}

void NameChecker::define_targets(const Syntax& target) {
  if (target.kind == Syntax::Kind::name) return define(target.text);
  if (target.kind == Syntax::Kind::index) return check(target);
  for (const Syntax& part : target.children) define_targets(part);
}

}  // namespace tilecl::detail
