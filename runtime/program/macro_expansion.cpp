#include "runtime/program/macro_expansion.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

namespace tilecl::runtime {
namespace {

using Words = std::vector<std::string>;

class Macros {
 public:
  void define(const std::string& operand) {
    const std::vector<std::string_view> tokens = source_tokens(operand);
    Macro& macro = macros_[std::string(tokens[0])] = {};
    auto body = tokens.begin() + 1;
    if (operand.substr(tokens[0].size()).starts_with('(')) {
      macro.is_function = true;
      for (; body != tokens.end() && body[-1] != ")"; ++body) {
        if (is_identifier(*body)) macro.parameters.emplace_back(*body);
        if (*body == "." && (body[-1] == "(" || body[-1] == ","))
          macro.parameters.emplace_back("__VA_ARGS__");
      }
    }
    macro.body.assign(body, tokens.end());
  }

  void undefine(const std::string& name) { macros_.erase(name); }

  Words expanded(const Words& tokens) {
    Words result;
    std::deque<std::string> rest(tokens.begin(), tokens.end());
    while (has_token(rest)) {
      const std::string token = take(rest);
      const auto macro = macros_.find(token);
      if (macro == macros_.end() || open_.contains(token) ||
          (macro->second.is_function && !(has_token(rest) && rest.front() == "("))) {
        result.push_back(token);
        continue;
      }
      const Words body = substituted(macro->second, arguments(macro->second, rest));
      open_.insert(token);
      rest.push_front(end_mark + token);
      rest.insert(rest.begin(), body.begin(), body.end());
    }
    return result;
  }

 private:
  struct Macro {
    bool is_function = false;
    Words parameters;
    Words body;
  };

  /// With a macro's name, it follows that macro's body, within which the name is not expanded again.
  static constexpr char end_mark = '\n';

  bool has_token(std::deque<std::string>& rest) {
    while (!rest.empty() && rest.front().starts_with(end_mark)) open_.erase(take(rest).substr(1));
    return !rest.empty();
  }

  static std::string take(std::deque<std::string>& rest) {
    std::string token = std::move(rest.front());
    rest.pop_front();
    return token;
  }

  /// The last parameter takes all that are left.
  std::vector<Words> arguments(const Macro& macro, std::deque<std::string>& rest) {
    if (!macro.is_function) return {};
    rest.pop_front();
    std::vector<Words> all(1);
    for (int depth = 0; has_token(rest);) {
      std::string token = take(rest);
      depth += int{token == "("} - int{token == ")"};
      if (depth < 0) break;
      if (depth == 0 && token == "," && all.size() < macro.parameters.size()) {
        all.emplace_back();
      } else {
        all.back().push_back(std::move(token));
      }
    }
    all.resize(macro.parameters.size());
    return all;
  }

  Words substituted(const Macro& macro, const std::vector<Words>& arguments) {
    const Words& body = macro.body;
    const auto pastes_at = [&](std::size_t at) {
      return at + 1 < body.size() && body[at] == "#" && body[at + 1] == "#";
    };
    Words result;
    bool has_left = false;
    for (std::size_t at = 0; at < body.size(); ++at) {
      const bool is_pasted = at + 2 < body.size() && pastes_at(at);
      if (is_pasted) at += 2;
      Words piece{body[at]};
      if (const auto name = std::ranges::find(macro.parameters, body[at]); name != macro.parameters.end()) {
        piece = arguments[name - macro.parameters.begin()];
        if (!is_pasted && !pastes_at(at + 1)) piece = expanded(piece);
      } else if (body[at] == "#") {
        piece = {"\"\""};
        ++at;
      }
      const bool joins = is_pasted && has_left && !piece.empty() && result.back() != ",";
      if (joins) result.back() += piece.front();
      result.insert(result.end(), piece.begin() + int{joins}, piece.end());
      has_left = !piece.empty() || (is_pasted && has_left);
    }
    return result;
  }

  std::map<std::string, Macro> macros_;
  std::set<std::string> open_;
};

}  // namespace

bool starts_branch(const SourceLine& line) {
  return line.directive.starts_with("if") || line.directive.starts_with("el");
}

std::vector<std::string> expanded_tokens(const std::vector<SourceLine>& lines,
                                         const std::function<bool(std::size_t)>& is_taken) {
  Macros macros;
  Words result;
  Words pending;
  const auto flush = [&] {
    std::ranges::move(macros.expanded(std::exchange(pending, {})), std::back_inserter(result));
  };
  std::vector<bool> branches{true};
  std::size_t count = 0;
  for (const SourceLine& line : lines) {
    if ((line.directive.starts_with("el") || line.directive == "endif") && branches.size() > 1)
      branches.pop_back();
    if (starts_branch(line)) branches.push_back(is_taken(count++));
    if (!branches.back()) continue;
    if (line.directive.empty()) {
      for (const std::string_view token : source_tokens(line.text)) pending.emplace_back(token);
    } else if ((line.directive == "define" || line.directive == "undef") && !line.operand.empty()) {
      flush();
      line.directive == "define" ? macros.define(line.operand) : macros.undefine(line.operand);
    }
  }
  flush();
  return result;
}

}  // namespace tilecl::runtime
