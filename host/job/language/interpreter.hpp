#pragma once

#include <optional>
#include <string>

#include "host/graph/node.hpp"
#include "host/job/language/syntax.hpp"
#include "host/ops/call/builtin.hpp"

namespace tilecl::detail {

/// Runs code that NameChecker has passed. On a dry context, what needs an array's items is left unknown.
class Interpreter {
 public:
  explicit Interpreter(Context context) : context_(std::move(context)) {}

  const Context& context() const { return context_; }
  /// Without a value, the name is unknown.
  void define(const std::string& name, std::optional<Value> value) {
    scope_.variables[name] = std::move(value);
  }
  void count_own_streams() { scope_.streams = 0; }
  /// The draws of random numbers so far that have named no stream.
  std::optional<std::uint64_t> streams() const { return scope_.streams; }
  /// Makes the next draws repeat those since streams() gave that.
  void rewind_streams(std::optional<std::uint64_t> streams) { scope_.streams = streams; }
  Variables& variables() { return scope_.variables; }
  OwnFunctions& functions() { return scope_.functions; }
  /// Keeps only the shape and the type of a variable.
  void forget_items(const std::string& name);

  /// May throw ValueUnknown.
  Value evaluate(const Syntax& expression);
  std::vector<Index> evaluate_index(const Syntax& index);
  void execute(const Statement& statement);

 private:
  Value variable(const std::string& name) const;
  std::vector<Value> evaluate_children(const Syntax& parent);
  Value evaluate_call(const Syntax& call);
  Value evaluate_chain(const Syntax& chain);
  std::optional<std::string> member_name(const Syntax& syntax) const;
  Value evaluate_method(const Syntax& method);
  Value evaluate_attribute(const Syntax& attribute);

  void update(const Statement& statement);
  void assign(const Syntax& target, const Value& value);
  void assign_items(const std::string& name, const std::vector<Index>& index, const Value& value);
  void forget(const Syntax& target);
  [[noreturn]] void fail_assertion(const Statement& statement);

  Context context_;
  Scope scope_;
};

/// Nothing if a dry run cannot tell.
template <class Work>
auto if_known(Work work) -> std::optional<decltype(work())> {
  try {
    return work();
  } catch (const ValueUnknown&) {
    return std::nullopt;
  }
}

}  // namespace tilecl::detail
