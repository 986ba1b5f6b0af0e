#include "runtime/program/declarations.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "runtime/program/source_lines.hpp"

namespace tilecl::runtime {
namespace {

using TokenSpan = std::span<const std::string>;

int bracket_change(const std::string& token) {
  return int{token == "(" || token == "[" || token == "{"} -
         int{token == ")" || token == "]" || token == "}"};
}

/// The place after the brackets that open at `at`.
std::size_t after_brackets(TokenSpan tokens, std::size_t at) {
  for (int depth = 0; at < tokens.size() && (depth += bracket_change(tokens[at++])) > 0;) {
  }
  return at;
}

std::vector<std::string> without_attributes(TokenSpan tokens) {
  std::vector<std::string> rest;
  for (std::size_t at = 0; at < tokens.size();) {
    if (tokens[at].starts_with("__attribute") || tokens[at] == "_Pragma") {
      at = after_brackets(tokens, at + 1);
    } else {
      rest.push_back(tokens[at++]);
    }
  }
  return rest;
}

/// Moves `at` past the subscripts that start there, and counts them.
int pass_subscripts(TokenSpan tokens, std::size_t& at) {
  int count = 0;
  for (; at < tokens.size() && tokens[at] == "["; ++count) at = after_brackets(tokens, at);
  return count;
}

/// Whether the name at `at`, of an array of so many axes, surely gives only a number's or a vector's value.
bool is_plain_read(TokenSpan tokens, std::size_t at, int axes) {
  std::size_t end = at + 1;
  if (pass_subscripts(tokens, end) != axes) return false;
  while (end < tokens.size() &&
         (tokens[end] == "." || (tokens[end] == ")" && at > 0 && tokens[at - 1] == "("))) {
    if (tokens[end] == ")") --at;
    end += tokens[end] == "." ? 2 : 1;
  }
  std::string before;
  std::string after;
  for (std::size_t near = at - std::min<std::size_t>(at, 2); near < at; ++near) before += tokens[near];
  for (std::size_t near = end; near < std::min(end + 3, tokens.size()); ++near) after += tokens[near];
  constexpr std::array changes{
      "=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--", "["};
  const bool is_changed = !after.starts_with("==") && std::ranges::any_of(changes, [&](const char* change) {
    return after.starts_with(change);
  });
  // A string comes before an operand of inline assembly.
  return !is_changed && before != "++" && before != "--" && !before.ends_with('"') &&
         (before == "&&" || !before.ends_with('&'));
}

/// A struct or a typedef may hide an array, whose bare name is its address.
bool is_word_of_number_type(const std::string& word) {
  static const std::set<std::string> words{
      "global", "__global", "static", "volatile", "signed", "unsigned", "bool", "char",  "uchar", "short",
      "ushort", "int",      "uint",   "long",     "ulong",  "size_t",   "half", "float", "double"};
  return words.contains(word.substr(0, word.find_last_not_of("0123456789") + 1));
}

class DeclarationReader {
 public:
  explicit DeclarationReader(TokenSpan tokens) : tokens_(tokens) {}

  Declarations read() && {
    std::size_t start = 0;
    int depth = 0;
    bool has_initialiser = false;
    bool has_body = false;
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      has_initialiser = has_initialiser || (depth == 0 && tokens_[at] == "=");
      has_body = has_body ||
                 (depth == 0 && tokens_[at] == "{" && at > 0 && tokens_[at - 1] == ")" && !has_initialiser);
      depth += bracket_change(tokens_[at]);
      if (depth > 0 || tokens_[at] != (has_body ? "}" : ";")) continue;
      const TokenSpan item = tokens_.subspan(start, at + 1 - start);
      for (const std::string& name : has_body ? function(item) : declaration(item, ""))
        found_.mentions[name].insert(item.begin(), item.end());
      start = at + 1;
      depth = 0;
      has_initialiser = has_body = false;
    }
    return std::move(found_);
  }

 private:
  /// Gives its name.
  std::vector<std::string> function(TokenSpan item) {
    const auto parameters = std::ranges::find(item, "(");
    if (parameters == item.begin()) return {};
    const std::string& name = parameters[-1];
    for (auto at = parameters; (at = std::find(at, item.end(), "static")) != item.end();) {
      auto first = at;
      while (first != parameters && is_identifier(first[-1])) --first;
      at = std::find(at, item.end(), ";");
      const std::string suffix = " in " + name;
      for (const std::string& own : declaration({first, at == item.end() ? at : at + 1}, suffix))
        found_.mentions[name].insert(own + suffix);
    }
    return {name};
  }

  /// Gives the names that it declares. It notes the variables among them, with the suffix.
  std::vector<std::string> declaration(TokenSpan item, const std::string& suffix) {
    const bool is_typedef = std::ranges::count(item, "typedef") > 0;
    std::vector<std::string> names;
    bool is_initialiser = false;
    bool has_const_type = false;
    bool has_number_type = false;
    bool is_pointer = false;
    bool is_const_pointer = false;
    for (std::size_t at = 0; at + 1 < item.size(); at = next_in_declarator(item, at, is_initialiser)) {
      const std::string& token = item[at];
      if (token == "," || token == "=") {
        is_initialiser = token == "=";
        is_pointer = false;
      }
      if (is_initialiser) continue;
      if (token == "*") {
        is_pointer = true;
        is_const_pointer = false;
      }
      if (constant_words_.contains(token)) (is_pointer ? is_const_pointer : has_const_type) = true;
      if (!is_declared_name(item, at)) continue;
      if (names.empty()) has_number_type = std::ranges::all_of(item.first(at), is_word_of_number_type);
      names.push_back(token);
      const bool is_const = is_pointer ? is_const_pointer : has_const_type;
      if (is_const && is_typedef) constant_words_.insert(token);
      if (!is_const && !is_typedef) note_variable(token, suffix, has_number_type, is_pointer);
    }
    return names;
  }

  void note_variable(const std::string& declared, const std::string& suffix, bool has_number_type,
                     bool is_pointer) {
    if (is_pointer || !has_number_type || !is_only_read(declared)) found_.variables.insert(declared + suffix);
  }

  /// It passes over brackets, except those around a name, as in `int (*rows)[4]`.
  static std::size_t next_in_declarator(TokenSpan item, std::size_t at, bool is_initialiser) {
    const bool enters = !is_initialiser && item[at] == "(" && item[at + 1] == "*";
    return enters ? at + 1 : after_brackets(item, at);
  }

  static bool is_declared_name(TokenSpan item, std::size_t at) {
    return at > 0 && is_identifier(item[at]) && item[at + 1].find_first_of("[,;=)") == 0 &&
           item[at - 1] != "struct" && item[at - 1] != "union" && item[at - 1] != "enum";
  }

  /// `declared` is the very token that declares it.
  bool is_only_read(const std::string& declared) const {
    std::size_t end = &declared - tokens_.data() + 1;
    const int axes = pass_subscripts(tokens_, end);
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      if (tokens_[at] == declared && &tokens_[at] != &declared && !is_plain_read(tokens_, at, axes))
        return false;
    }
    return true;
  }

  TokenSpan tokens_;
  Declarations found_;
  std::set<std::string> constant_words_{"const", "constant", "__constant", "sampler_t"};
};

}  // namespace

Declarations declarations_in(const std::vector<std::string>& tokens) {
  return DeclarationReader(without_attributes(tokens)).read();
}

}  // namespace tilecl::runtime
