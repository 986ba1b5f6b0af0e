#include <algorithm>
#include <array>

#include "host/core/refuse.hpp"
#include "host/job/language/syntax.hpp"
#include "host/ops/call/lexer.hpp"

namespace tilecl::detail {
namespace {

struct Level {
  Syntax::Kind kind;
  std::array<std::string_view, 6> operators;
};

/// From the loosest to the tightest. `not` binds just outside the comparisons.
constexpr std::array levels{
    Level{Syntax::Kind::logical, {"or"}},
    Level{Syntax::Kind::logical, {"and"}},
    Level{Syntax::Kind::comparison, {"<", "<=", ">", ">=", "==", "!="}},
    Level{Syntax::Kind::binary, {"|"}},
    Level{Syntax::Kind::binary, {"^"}},
    Level{Syntax::Kind::binary, {"&"}},
    Level{Syntax::Kind::binary, {"<<", ">>"}},
    Level{Syntax::Kind::binary, {"+", "-"}},
    Level{Syntax::Kind::binary, {"*", "/", "//", "%", "@"}},
};

template <class... Children>
Syntax node(Syntax::Kind kind, std::string_view text, Children&&... children) {
  Syntax result{kind, std::string(text)};
  (result.children.push_back(std::forward<Children>(children)), ...);
  return result;
}

void check_target(const Syntax& target) {
  if (target.kind == Syntax::Kind::tuple || target.kind == Syntax::Kind::list) {
    for (const Syntax& part : target.children) check_target(part);
  } else if ((target.kind == Syntax::Kind::index ? target.children[0] : target).kind != Syntax::Kind::name) {
    refuse("only a name, or a name with one index, can stand before '='");
  }
}

/// A step that is only a method's call. Arrays are values, so for `ufunc.at` the name is assigned the changed
/// array.
Statement as_assignment(Syntax method) {
  if (!updates_in_place(method))
    refuse("'{0}' changes no array, so its result has to be assigned, as in y = np.{0}(x)", method.text);
  if (method.children.size() < 2 || method.children[1].kind != Syntax::Kind::name || !method.words[1].empty())
    refuse("'at' needs a name as its first argument, which it changes");
  return {.target = method.children[1], .value = std::move(method), .is_call = true};
}

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(tokenise(text)) {}

  Syntax whole_expression() {
    Syntax result = sequence(&Parser::expression);
    expect_end();
    return result;
  }

  Statement statement() {
    Statement result;
    if (take("assert")) {
      result.value = expression();
      if (result.value.kind == Syntax::Kind::tuple)
        refuse("assert takes one condition; remove the parentheses");
      if (take(",")) result.message = expression();
      expect_end();
      return result;
    }
    result.target = sequence(&Parser::expression);
    if (current().kind == Token::Kind::end && result.target->kind == Syntax::Kind::method)
      return as_assignment(*result.target);
    if (current().kind == Token::Kind::end)
      refuse("a step has to be 'name = expression' or 'assert expression'");
    if (const std::string_view symbol = current().text;
        current().kind == Token::Kind::symbol && symbol.size() > 1 && symbol.ends_with('=')) {
      result.operation = symbol.substr(0, symbol.size() - 1);
      if (result.target->kind != Syntax::Kind::name && result.target->kind != Syntax::Kind::index)
        refuse("only a name, or a name with one index, can stand before '{}'", symbol);
      ++at_;
    } else {
      expect("=");
    }
    check_target(*result.target);
    result.value = whole_expression();
    return result;
  }

 private:
  /// Bounds the tree's depth, since everything that walks it recurses.
  class Descent {
   public:
    explicit Descent(Parser& parser) : depth_(parser.depth_), before_(depth_) { deepen(); }
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;
    ~Descent() { depth_ = before_; }

    void deepen() {
      constexpr int deepest = 200;
      if (++depth_ > deepest)
        refuse("the expression nests deeper than the limit of {}; split it into steps", deepest);
    }

   private:
    int& depth_;
    int before_;
  };

  const Token& current() const { return tokens_[at_]; }
  bool sees(std::string_view symbol) const {
    return current().kind == Token::Kind::symbol && current().text == symbol;
  }
  bool sees_closer() const {
    return current().kind == Token::Kind::end || sees(")") || sees("]") || sees("=");
  }

  bool take(std::string_view symbol) {
    const bool found = sees(symbol);
    if (found) ++at_;
    return found;
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    if (current().kind == Token::Kind::end) refuse("expected {}, but the text ends", wanted);
    refuse("expected {} at column {}, but found '{}'", wanted, current().column,
           current().text.substr(0, 40));
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) unexpected(fmt::format("'{}'", symbol));
  }

  void expect_end() const {
    if (current().kind != Token::Kind::end) unexpected("an operator or the end");
  }

  /// One item, or a tuple if there is a comma.
  Syntax sequence(Syntax (Parser::*item)()) {
    Syntax first = (this->*item)();
    if (!sees(",")) return first;
    Syntax tuple = node(Syntax::Kind::tuple, {}, std::move(first));
    while (take(",") && !sees_closer()) tuple.children.push_back((this->*item)());
    return tuple;
  }

  Syntax expression() {
    const Descent descent(*this);
    Syntax value = chain(0);
    if (!take("if")) return value;
    Syntax condition = chain(0);
    expect("else");
    return node(Syntax::Kind::conditional, {}, std::move(value), std::move(condition), expression());
  }

  Syntax chain(std::size_t depth) {
    if (depth == levels.size()) return factor();
    const Level& level = levels.at(depth);
    if (level.kind == Syntax::Kind::comparison && take("not")) {
      const Descent descent(*this);
      return node(Syntax::Kind::unary, "not", chain(depth));
    }
    Syntax result = node(level.kind, {}, chain(depth + 1));
    while (current().kind == Token::Kind::symbol && std::ranges::count(level.operators, current().text) > 0) {
      result.words.emplace_back(tokens_[at_++].text);
      result.children.push_back(chain(depth + 1));
    }
    return result.words.empty() ? std::move(result.children[0]) : std::move(result);
  }

  Syntax factor() {
    if (sees("-") || sees("+") || sees("~")) {
      const Descent descent(*this);
      const std::string_view sign = tokens_[at_++].text;
      return node(Syntax::Kind::unary, sign, factor());
    }
    Syntax base = postfix();
    if (!take("**")) return base;
    const Descent descent(*this);
    Syntax power = node(Syntax::Kind::binary, {}, std::move(base), factor());
    power.words.emplace_back("**");
    return power;
  }

  Syntax postfix() {
    Syntax value = atom();
    if (!sees("[") && !sees(".") && !sees("(")) return value;
    for (Descent descent(*this);; descent.deepen()) {
      if (take("[")) {
        value = node(Syntax::Kind::index, {}, std::move(value), sequence(&Parser::subscript));
        expect("]");
      } else if (take(".")) {
        if (current().kind != Token::Kind::name) unexpected("a name");
        value = node(Syntax::Kind::attribute, tokens_[at_++].text, std::move(value));
      } else if (sees("(")) {
        value = call(std::move(value));
      } else {
        return value;
      }
    }
  }

  Syntax call(Syntax callee) {
    if (callee.kind != Syntax::Kind::name && callee.kind != Syntax::Kind::attribute)
      unexpected("an operator");
    Syntax result = std::move(callee);
    result.kind = result.kind == Syntax::Kind::name ? Syntax::Kind::call : Syntax::Kind::method;
    result.words.resize(result.children.size());
    expect("(");
    while (!take(")")) {
      const bool is_keyword = current().kind == Token::Kind::name && tokens_[at_ + 1].text == "=";
      if (!is_keyword && !result.words.empty() && !result.words.back().empty()) {
        refuse("{}: the argument at column {} follows a keyword, so it needs one too", result.text,
               current().column);
      }
      result.words.emplace_back(is_keyword ? current().text : "");
      if (is_keyword) at_ += 2;
      result.children.push_back(expression());
      if (!sees(")") && !take(",")) unexpected("',' or ')'");
    }
    return result;
  }

  Syntax subscript() {
    if (take("...")) return node(Syntax::Kind::ellipsis, {});
    const auto bound = [&] { return sees(":") || sees(",") || sees("]") ? Syntax{} : expression(); };
    Syntax start = sees(":") ? Syntax{} : expression();
    if (!take(":")) return start;
    Syntax stop = bound();
    return node(Syntax::Kind::slice, {}, std::move(start), std::move(stop), take(":") ? bound() : Syntax{});
  }

  Syntax atom() {
    if (current().kind == Token::Kind::literal) return {.literal = tokens_[at_++].literal};
    if (current().kind == Token::Kind::name) return node(Syntax::Kind::name, tokens_[at_++].text);
    if (take("(")) {
      Syntax inner = sees(")") ? node(Syntax::Kind::tuple, {}) : sequence(&Parser::expression);
      expect(")");
      return inner;
    }
    if (!take("[")) unexpected("a value");
    Syntax list = node(Syntax::Kind::list, {});
    while (!take("]")) {
      list.children.push_back(expression());
      if (!sees("]") && !take(",")) unexpected("',' or ']'");
    }
    return list;
  }

  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

std::optional<std::string> dotted_name(const Syntax& syntax) {
  if (syntax.kind == Syntax::Kind::name) return syntax.text;
  const bool has_owner = syntax.kind == Syntax::Kind::attribute || syntax.kind == Syntax::Kind::method;
  if (!has_owner || syntax.children[0].kind == Syntax::Kind::method) return std::nullopt;
  const std::optional<std::string> owner = dotted_name(syntax.children[0]);
  return owner ? std::optional(*owner + '.' + syntax.text) : std::nullopt;
}

Syntax parse_expression(std::string_view text) { return Parser(text).whole_expression(); }

Statement parse_statement(std::string_view text) { return Parser(text).statement(); }

}  // namespace tilecl::detail
