#include "runtime/program/joined_source.hpp"

#include <fmt/format.h>

#include <set>

#include "runtime/program/source_lines.hpp"

namespace tilecl::runtime {
namespace {

/// The names before ( [ { , ; or = outside all brackets: functions, types and constants.
std::set<std::string> declared_names(const std::vector<std::string_view>& tokens) {
  const std::set<std::string_view> keywords{"__attribute__", "__attribute", "struct",         "union",
                                            "enum",          "_Pragma",     "_Static_assert", "sizeof",
                                            "typeof",        "__typeof__"};
  std::set<std::string> names;
  int depth = 0;
  bool is_initialiser = false;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const std::string_view name = tokens[at - 1];
    const std::string_view next = tokens[at];
    const auto is_one_of = [&](std::string_view marks) {
      return marks.find(next[0]) != std::string_view::npos;
    };
    if (depth == 0 && !is_initialiser && is_one_of("([{,;=") && is_identifier(name) &&
        !keywords.contains(name))
      names.emplace(name);
    if (depth == 0 && is_one_of("=,;")) is_initialiser = next == "=";
    depth += int{is_one_of("([{")} - int{is_one_of(")]}")};
  }
  return names;
}

struct Names {
  explicit Names(std::string_view source) {
    std::string code;
    std::vector<std::pair<std::string, std::string>> aliases;
    for (const SourceLine& line : source_lines(source)) {
      if (line.directive.empty()) code += line.text + '\n';
      if (line.directive == "define" && !line.operand.empty()) {
        const std::vector<std::string_view> tokens = source_tokens(line.operand);
        macros.emplace(tokens[0]);
        if (tokens.size() == 2 && is_identifier(tokens[1])) aliases.emplace_back(tokens[0], tokens[1]);
      }
      for (const std::string_view token : source_tokens(line.text)) {
        if (is_identifier(token)) mentioned.emplace(token);
      }
    }
    declared = declared_names(source_tokens(code));
    for (const auto& [name, alias] : aliases) {
      if (declared.contains(name)) renamed.insert({name, alias});
    }
    std::erase_if(declared, [&](const std::string& name) { return macros.contains(name); });
  }

  std::set<std::string> macros;
  std::set<std::string> declared;
  /// Both names of what is declared while a macro renames it, as in a file that is included several times.
  std::set<std::string> renamed;
  std::set<std::string> mentioned;
};

}  // namespace

std::string joined_source(const std::vector<std::string>& users, const std::string& program) {
  if (users.empty()) return program;
  const Names built_in(program);
  // kernels/lib/ makes a function for each type by NAME(stem).
  const auto is_built_in = [&](const std::string& name) {
    const std::size_t end = name.rfind('_');
    return built_in.declared.contains(name) || built_in.renamed.contains(name) ||
           (end != std::string::npos &&
            program.find("NAME(" + name.substr(0, end) + ")") != std::string::npos);
  };

  std::string text;
  std::set<std::string> taken;
  for (std::size_t number = 0; number < users.size(); ++number) {
    const Names own(users[number]);
    std::string after;
    for (const std::string& name : own.mentioned) {
      const bool clashes = is_built_in(name) || (own.declared.contains(name) && taken.contains(name));
      if (!clashes && !own.macros.contains(name)) continue;
      // Some drivers define their built-in functions as macros, which have to come back afterwards.
      text += fmt::format("#pragma push_macro(\"{}\")\n", name);
      if (clashes) text += fmt::format("#define {0} tilecl_source{1}_{0}\n", name, number);
      after += fmt::format("#undef {0}\n#pragma pop_macro(\"{0}\")\n", name);
    }
    text += "#pragma OPENCL FP_CONTRACT OFF\n" + users[number] + after;
    taken.insert(own.declared.begin(), own.declared.end());
  }
  return text + program;
}

}  // namespace tilecl::runtime
