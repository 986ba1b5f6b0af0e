#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tilecl/value.hpp>
#include <vector>

namespace tilecl::detail {

/// A parsed expression.
struct Syntax {
  enum class Kind {
    literal,
    name,         ///< `text`
    tuple,        ///< (children)
    list,         ///< [children]
    unary,        ///< `text` child
    binary,       ///< child word child word ..., from left to right
    comparison,   ///< As binary, chained as in Python.
    logical,      ///< As binary, with `and` or `or`.
    conditional,  ///< child 0 if child 1 else child 2
    call,         ///< `text`(children), with a keyword or an empty word for each
    method,       ///< child 0.`text`(the other children), with words as for a call
    attribute,    ///< child.`text`
    index,        ///< child 0[child 1]
    slice,        ///< child 0 : child 1 : child 2
    ellipsis,
  };

  Kind kind = Kind::literal;
  std::string text{};
  std::vector<Syntax> children{};
  std::vector<std::string> words{};
  Value literal{};
};

/// `target = value` or `target += value`, or, without a target, `assert value, message`.
struct Statement {
  std::optional<Syntax> target{};
  Syntax value{};
  std::optional<Syntax> message{};
  std::string operation{};  ///< Such as "+" for `+=`.
  bool is_call = false;     ///< It was written as just its value, which updates the target in place.
};

/// The text of a name and its attributes, such as "np.linalg.norm", or of a method's. Nothing for other
/// syntax.
std::optional<std::string> dotted_name(const Syntax& syntax);

/// Whether it is NumPy's `ufunc.at`, which changes its first argument and gives nothing.
inline bool updates_in_place(const Syntax& syntax) {
  return syntax.kind == Syntax::Kind::method && syntax.text == "at";
}

Syntax parse_expression(std::string_view text);
Statement parse_statement(std::string_view text);

}  // namespace tilecl::detail
