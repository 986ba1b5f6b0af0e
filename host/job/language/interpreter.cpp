#include "host/job/language/interpreter.hpp"

#include <algorithm>

#include "host/graph/node.hpp"
#include "host/job/language/attributes.hpp"
#include "host/job/language/categories.hpp"
#include "host/job/language/operators.hpp"
#include "host/ops/function_table.hpp"

namespace tilecl::detail {

Value Interpreter::variable(const std::string& name) const {
  const auto found = scope_.variables.find(name);
  if (found == scope_.variables.end()) {
    if (const std::optional<Value> constant = predefined(name)) return *constant;
    if (engine_of(context_)->is_dry()) throw ValueUnknown{};
    refuse("'{}' has no value yet: the steps that assign it have not run", name);
  }
  if (!found->second) throw ValueUnknown{};
  return *found->second;
}

Value Interpreter::evaluate(const Syntax& expression) {
  using enum Syntax::Kind;
  const std::vector<Syntax>& children = expression.children;
  switch (expression.kind) {
    case name:
      return variable(expression.text);
    case tuple:
      return Value::tuple_of(evaluate_children(expression));
    case list:
      return Value::list_of(evaluate_children(expression));
    case unary:
      return unary_operation(context_, expression.text, evaluate(children[0]));
    case binary:
    case comparison:
    case logical:
      return evaluate_chain(expression);
    case conditional:
      return evaluate(children[to_truth(evaluate(children[1]), "'if'") ? 0 : 2]);
    case call:
      return evaluate_call(expression);
    case method:
      return evaluate_method(expression);
    case attribute:
      return evaluate_attribute(expression);
    case index: {
      const Value owner = evaluate(children[0]);
      return indexed(owner, evaluate_index(children[1]));
    }
    default:
      return expression.literal;
  }
}

std::vector<Value> Interpreter::evaluate_children(const Syntax& parent) {
  std::vector<Value> values;
  values.reserve(parent.children.size());
  for (const Syntax& child : parent.children) values.push_back(evaluate(child));
  return values;
}

Value Interpreter::evaluate_call(const Syntax& call) {
  if (!scope_.functions.has(call.text)) {
    const Builtin& builtin = builtin_named(call.text);
    return call_with_categories(context_, scope_, builtin, call.words, evaluate_children(call));
  }
  std::vector<Operand> operands;
  for (const Value& value : evaluate_children(call))
    operands.push_back(to_operand(context_, value, call.text + ": an argument"));
  return scope_.functions.program().call(call.text, operands);
}

Value Interpreter::evaluate_chain(const Syntax& chain) {
  Value result = evaluate(chain.children[0]);
  Value left = result;
  for (std::size_t at = 0; at < chain.words.size(); ++at) {
    const std::string& word = chain.words[at];
    if (chain.kind == Syntax::Kind::logical) {
      if (to_truth(result, fmt::format("'{}'", word)) == (word == "or")) break;
      result = evaluate(chain.children[at + 1]);
      continue;
    }
    const bool is_comparison = chain.kind == Syntax::Kind::comparison;
    if (is_comparison && at > 0 && !to_truth(result, "a chain of comparisons")) break;
    const Value right = evaluate(chain.children[at + 1]);
    result = binary_operation(context_, word, left, right);
    left = is_comparison ? right : result;
  }
  return result;
}

std::optional<std::string> Interpreter::member_name(const Syntax& syntax) const {
  return module_member(syntax, [&](const std::string& name) { return scope_.variables.contains(name); });
}

Value Interpreter::evaluate_method(const Syntax& method) {
  const std::optional<std::string> function = member_name(method);
  const std::ptrdiff_t skipped = function ? 1 : 0;
  std::vector<Value> arguments;
  for (const Syntax& child : std::span(method.children).subspan(skipped))
    arguments.push_back(evaluate(child));
  const Builtin& row = function ? builtin_named(*function) : method_of(arguments[0], method.text);
  return call_with_categories(context_, scope_, row, {method.words.begin() + skipped, method.words.end()},
                              std::move(arguments));
}

Value Interpreter::evaluate_attribute(const Syntax& attribute) {
  if (const std::optional<std::string> name = member_name(attribute)) return member_value(context_, *name);
  return attribute_of(context_, evaluate(attribute.children[0]), attribute.text);
}

std::vector<Index> Interpreter::evaluate_index(const Syntax& index) {
  const auto bound = [&](const Syntax& part) {
    const Value value = evaluate(part);
    return value.is_none() ? std::nullopt : std::optional(to_integer(value, "a part of a slice"));
  };
  const bool is_tuple = index.kind == Syntax::Kind::tuple;
  std::vector<Index> result;
  for (const Syntax& item : is_tuple ? std::span(index.children) : std::span(&index, 1)) {
    if (item.kind == Syntax::Kind::ellipsis) {
      result.emplace_back(Ellipsis{});
    } else if (item.kind == Syntax::Kind::slice) {
      result.emplace_back(
          Slice{bound(item.children[0]), bound(item.children[1]), bound(item.children[2]).value_or(1)});
    } else if (const Value value = evaluate(item);
               !is_tuple && value.tuple() != nullptr && !value.is_list()) {
      for (const Value& part : *value.tuple()) result.push_back(index_from(context_, part));
    } else {
      result.push_back(index_from(context_, value));
    }
  }
  return result;
}

void Interpreter::execute(const Statement& statement) {
  try {
    if (!statement.operation.empty()) return update(statement);
    const auto is_tuple = [](const Syntax& side) { return side.kind == Syntax::Kind::tuple; };
    if (statement.target && is_tuple(*statement.target) && is_tuple(statement.value) &&
        statement.target->children.size() == statement.value.children.size()) {
      const std::vector<Value> values = evaluate_children(statement.value);
      for (std::size_t at = 0; at < values.size(); ++at) assign(statement.target->children[at], values[at]);
      return;
    }
    const Value value = evaluate(statement.value);
    if (statement.target) return assign(*statement.target, value);
    if (!to_truth(value, "assert")) fail_assertion(statement);
  } catch (const ValueUnknown&) {
    if (statement.target) forget(*statement.target);
  }
}

void Interpreter::update(const Statement& statement) {
  const Syntax& target = *statement.target;
  const auto updated = [&](const Value& old) {
    return operation_in_place(context_, statement.operation, old, evaluate(statement.value));
  };
  if (target.kind == Syntax::Kind::name) return define(target.text, updated(variable(target.text)));
  // The index is evaluated once, since it may draw random numbers.
  const std::string& name = target.children[0].text;
  const std::vector<Index> index = evaluate_index(target.children[1]);
  const Value items = updated(indexed(variable(name), index));
  assign_items(name, index, items);
}

void Interpreter::assign(const Syntax& target, const Value& value) {
  if (target.kind == Syntax::Kind::name) return define(target.text, value);
  if (target.kind == Syntax::Kind::index)
    return assign_items(target.children[0].text, evaluate_index(target.children[1]), value);
  const std::int64_t wanted = std::ssize(target.children);
  const bool fits = value.tuple() != nullptr ? std::ssize(*value.tuple()) == wanted
                                             : value.array() != nullptr && value.array()->ndim() > 0 &&
                                                   value.array()->shape()[0] == wanted;
  if (!fits) refuse("{} names stand before '=', but the value is {}", wanted, describe(value));
  for (std::int64_t at = 0; at < wanted; ++at)
    assign(target.children[at], value.tuple() != nullptr ? (*value.tuple())[at] : indexed(value, {at}));
}

void Interpreter::assign_items(const std::string& name, const std::vector<Index>& index, const Value& value) {
  if (variable(name).array() == nullptr)
    refuse_value(fmt::format("'{}', whose items are assigned,", name), "an array", variable(name));
  // The variable lets go of the array meanwhile, so that a sole owner writes in place.
  Array items = *variable(name).array();
  const Operand source = value.tuple() != nullptr
                             ? to_array(context_, value, "the assigned value", items.dtype())
                             : to_operand(context_, value, "the assigned value");
  define(name, std::nullopt);
  try {
    items.assign(index, source);
  } catch (const ValueUnknown&) {
    items.eval();
  }
  define(name, std::move(items));
}

void Interpreter::forget_items(const std::string& name) {
  // In a dry run, the items of a stored array are unknown.
  const auto found = scope_.variables.find(name);
  if (found != scope_.variables.end() && found->second && found->second->array() != nullptr)
    found->second->array()->eval();
}

void Interpreter::forget(const Syntax& target) {
  if (target.kind == Syntax::Kind::name) return define(target.text, std::nullopt);
  if (target.kind == Syntax::Kind::index) return forget_items(target.children[0].text);
  for (const Syntax& part : target.children) forget(part);
}

void Interpreter::fail_assertion(const Statement& statement) {
  std::string reason;
  if (statement.message) {
    reason = ": " + to_text(evaluate(*statement.message));
  } else if (statement.value.kind == Syntax::Kind::comparison && statement.value.words.size() == 1) {
    const std::vector<Value> sides = evaluate_children(statement.value);
    reason =
        fmt::format(": {} {} {} is false", to_text(sides[0]), statement.value.words[0], to_text(sides[1]));
  }
  throw Error(ErrorKind::assertion, "the assertion failed" + reason);
}

}  // namespace tilecl::detail
