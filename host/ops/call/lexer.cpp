#include "host/ops/call/lexer.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "host/core/refuse.hpp"

namespace tilecl::detail {
namespace {

using namespace std::string_view_literals;

constexpr std::array keywords{"and"sv, "or"sv, "not"sv, "if"sv, "else"sv, "assert"sv};
constexpr std::array constants{"True"sv, "False"sv, "None"sv};
constexpr std::array long_symbols{"..."sv, "**="sv, "//="sv, "<<="sv, ">>="sv, "+="sv, "-="sv, "*="sv,
                                  "/="sv,  "%="sv,  "@="sv,  "&="sv,  "|="sv,  "^="sv, "**"sv, "//"sv,
                                  "<<"sv,  ">>"sv,  "<="sv,  ">="sv,  "=="sv,  "!="sv};
constexpr std::string_view short_symbols = "+-*/%@&|^~<>=()[],:.";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
char lower(char letter) { return static_cast<char>(letter | 0x20); }
bool is_word_letter(char letter) {
  return is_digit(letter) || letter == '_' || (lower(letter) >= 'a' && lower(letter) <= 'z');
}

Number number_literal(std::string_view text, std::size_t column) {
  std::string digits(text);
  std::erase(digits, '_');
  const std::size_t prefix =
      digits.size() > 2 && digits[0] == '0' ? "box"sv.find(lower(digits[1])) : std::string::npos;
  const bool has_prefix = prefix != std::string::npos;
  const bool is_imaginary = !has_prefix && lower(digits.back()) == 'j';
  const char* end = digits.data() + digits.size() - (is_imaginary ? 1 : 0);

  if (has_prefix || std::ranges::all_of(digits, is_digit)) {
    std::uint64_t whole = 0;
    const auto parsed = std::from_chars(&digits[has_prefix ? 2 : 0], end, whole,
                                        has_prefix ? std::array{2, 8, 16}.at(prefix) : 10);
    if (parsed.ec == std::errc::result_out_of_range) {
      refuse("the integer at column {} passes the limit of 64 bits; write it as a float", column);
    }
    if (parsed.ptr == end) return whole;
  } else {
    double real = 0;
    const auto parsed = fast_float::from_chars(digits.data(), end, real);
    if (parsed.ptr == end) return is_imaginary ? Number(std::complex<double>(0, real)) : Number(real);
  }
  refuse("'{}' at column {} is not a number", text.substr(0, 40), column);
}

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token next() {
    skip_blanks_and_comments();
    const std::size_t start = at_;
    Token token{.column = start + 1};
    const char first = peek(0);
    if (at_ == text_.size()) return token;
    if (is_digit(first) || (first == '.' && is_digit(peek(1)))) {
      token = {Token::Kind::literal, {}, token.column, number_literal(number(), token.column)};
    } else if (first == '\'' || first == '"') {
      token = {Token::Kind::literal, {}, token.column, string()};
    } else if (is_word_letter(first)) {
      word(token);
    } else {
      token.kind = Token::Kind::symbol;
      symbol();
    }
    token.text = text_.substr(start, at_ - start);
    return token;
  }

 private:
  char peek(std::size_t ahead) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

  void skip_blanks_and_comments() {
    for (;; at_ = text_.find('\n', at_)) {
      at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
      if (peek(0) != '#') return;
    }
  }

  std::string_view number() {
    const std::size_t start = at_;
    const bool is_hexadecimal = lower(peek(1)) == 'x';
    const auto is_exponent_sign = [&] {
      return (peek(0) == '+' || peek(0) == '-') && !is_hexadecimal && lower(text_[at_ - 1]) == 'e';
    };
    while (is_word_letter(peek(0)) || peek(0) == '.' || is_exponent_sign()) ++at_;
    return text_.substr(start, at_ - start);
  }

  std::string string() {
    const std::size_t start = at_++;
    std::string content;
    for (; peek(0) != text_[start]; ++at_) {
      if (at_ >= text_.size()) refuse("the string at column {} has no closing quote", start + 1);
      const std::size_t escape = peek(0) == '\\' ? "nt\\'\""sv.find(peek(1)) : std::string_view::npos;
      content += escape == std::string_view::npos ? peek(0) : "\n\t\\'\""[escape];
      if (escape != std::string_view::npos) ++at_;
    }
    ++at_;
    return content;
  }

  void word(Token& token) {
    const std::size_t start = at_;
    while (is_word_letter(peek(0))) ++at_;
    const std::string_view word = text_.substr(start, at_ - start);
    token.kind = std::ranges::count(keywords, word) > 0 ? Token::Kind::symbol : Token::Kind::name;
    if (std::ranges::count(constants, word) == 0) return;
    token.kind = Token::Kind::literal;
    if (word != "None") token.literal = word == "True";
  }

  void symbol() {
    const std::string_view rest = text_.substr(at_);
    const auto* found =
        std::ranges::find_if(long_symbols, [&](std::string_view symbol) { return rest.starts_with(symbol); });
    if (found == long_symbols.end() && short_symbols.find(rest[0]) == std::string_view::npos) {
      if (rest[0] < ' ' || rest[0] > '~') {
        refuse("column {} holds a character that is not ASCII; retype any curly quote, dash or special space",
               at_ + 1);
      }
      refuse("unexpected '{}' at column {}; expressions follow Python's syntax", rest[0], at_ + 1);
    }
    at_ += found == long_symbols.end() ? 1 : found->size();
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<Token> tokenise(std::string_view text) {
  Lexer lexer(text);
  std::vector<Token> tokens{lexer.next()};
  while (tokens.back().kind != Token::Kind::end) tokens.push_back(lexer.next());
  return tokens;
}

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word_letter) &&
         std::ranges::count(keywords, text) + std::ranges::count(constants, text) == 0;
}

}  // namespace tilecl::detail
