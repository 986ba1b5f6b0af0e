#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tilecl/program.hpp>
#include <tilecl/value.hpp>
#include <vector>

#include "host/ops/call/coerce.hpp"

namespace tilecl::detail {

class Call;

/// The names of a running job. In a dry run, a value may be unknown.
using Variables = std::map<std::string, std::optional<Value>>;

/// What a job declares under "functions". They hide built-in ones, so a new built-in breaks no job.
struct OwnFunctions {
  std::vector<std::string> names;
  std::optional<Program> compiled;  ///< Missing in a dry run without a device.

  bool has(std::string_view name) const;
  /// May throw ValueUnknown.
  const Program& program() const;
};

struct Scope {
  Variables variables;
  OwnFunctions functions;
  /// A job counts its own draws of random numbers that name no stream, so that its runs repeat.
  mutable std::optional<std::uint64_t> streams;
};

/// A row of the job language's table of functions.
struct Builtin {
  struct Parameter {
    std::string name;
    std::optional<Value> fallback;
    bool is_lacking = false;
    std::string alias{};  ///< Another name by which `run` may ask for it.
  };

  /// `signature` is Python's, such as "np.sum(a, axis=None, ~out=None, *, ~where)". An argument with a `~` is
  /// one that NumPy or SciPy has and tilecl lacks: it is refused, unless it is given its default.
  Builtin(std::string_view family, std::string signature, std::string summary,
          std::function<Value(const Call&)> run);

  /// The same function under another signature. Its required parameters may have other names there, and
  /// others may be missing.
  Builtin under(std::string_view other_family, std::string other_signature) const;

  /// The parameter that each argument goes to, given its keyword or an empty word. Refuses a wrong call.
  std::vector<std::size_t> match(const std::vector<std::string>& keywords) const;

  std::string_view family;
  std::string signature;
  std::string summary;
  std::function<Value(const Call&)> run;
  std::string name;
  std::vector<Parameter> parameters;
  std::size_t positional = 0;      ///< How many parameters need no keyword.
  bool is_variadic = false;        ///< The last of those takes any number of arguments, as a tuple.
  std::vector<Parameter> fixed{};  ///< What `run` may ask for, but no caller can give.
  std::string
      numpy_name{};  ///< For a bare name, that of the row with NumPy's own arguments, if there is one.
};

/// The arguments of one call, by their parameters' names.
class Call {
 public:
  Call(const Context& context, const Scope& scope, const Builtin& builtin,
       const std::vector<std::string>& keywords, std::vector<Value> arguments);

  const Context& context() const { return context_; }
  const Scope& scope() const { return scope_; }
  const std::vector<Value>& values() const { return values_; }
  const std::string& name() const { return builtin_.name; }
  const Value& operator[](std::string_view parameter) const;
  /// Names the parameter in an error.
  std::string label(std::string_view parameter) const;

  /// Whether it is other than None.
  bool has(std::string_view name) const { return !(*this)[name].is_none(); }
  Array array(std::string_view name) const;
  /// A tuple of arrays, or the slices of one along its first axis.
  std::vector<Array> arrays(std::string_view name) const;
  /// The argument, which has to be one of these words.
  std::string_view choice(std::string_view name, std::initializer_list<std::string_view> words) const;
  Operand operand(std::string_view name) const;
  Number number(std::string_view name) const { return to_number((*this)[name], label(name)); }
  double real(std::string_view name) const { return to_real((*this)[name], label(name)); }
  bool truth(std::string_view name) const { return to_truth((*this)[name], label(name)); }
  std::int64_t integer(std::string_view name) const { return to_integer((*this)[name], label(name)); }
  int small_integer(std::string_view name) const;
  Shape integers(std::string_view name) const { return to_integers((*this)[name], label(name)); }
  Axes axes(std::string_view name = "axis") const;
  // Nothing for None.
  std::optional<int> axis() const;
  std::optional<DType> dtype(std::string_view name = "dtype") const;
  std::optional<Array> optional_array(std::string_view name) const;

 private:
  const Context& context_;
  const Scope& scope_;
  const Builtin& builtin_;
  std::vector<Value> values_;
};

}  // namespace tilecl::detail
