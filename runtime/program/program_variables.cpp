#include "runtime/program/program_variables.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/program/macro_expansion.hpp"

namespace tilecl::runtime {
namespace {

bool asks_for_later_language(const std::string& options) {
  return options.find("-cl-std=") != std::string::npos && options.find("-cl-std=CL1.") == std::string::npos;
}

/// The source's directives, and a kernel whose parameter's name ends in a digit for each branch: 1 if it is
/// taken. The last branch is one more, which is taken if the language has variables.
std::string branch_probe(const std::vector<SourceLine>& lines) {
  std::string text;
  std::vector<std::string> flags;
  const auto mark = [&] {
    text += fmt::format("#define {} 1\n", flags.emplace_back(fmt::format("TILECL_B{}", flags.size())));
  };
  for (const SourceLine& line : lines) {
    if (starts_branch(line) || line.directive == "endif" || line.directive == "define" ||
        line.directive == "undef" ||
        (line.directive == "pragma" && line.operand.find("_macro") != std::string::npos))
      text += line.text + '\n';
    if (starts_branch(line)) mark();
  }
  text += "#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_program_scope_global_variables)\n";
  mark();
  text += "#endif\n#undef __kernel\n#undef void\n#undef int\n";
  for (const std::string& flag : flags) text += fmt::format("#ifndef {0}\n#define {0} 0\n#endif\n", flag);
  return text + fmt::format(
                    "#define TILECL_PASTE({0}) tilecl_##{1}\n#define TILECL_DIGITS({0}) TILECL_PASTE({0})\n"
                    "__kernel void tilecl_probe(int TILECL_DIGITS({0})) {{}}\n",
                    fmt::join(flags, ", "), fmt::join(flags, "##"));
}

}  // namespace

ProgramVariables::ProgramVariables(const UserSource& source,
                                   const std::function<Signatures(const UserSource&)>& compile) {
  const bool is_likely = asks_for_later_language(source.options);
  if (!source.is_complete) {
    if (is_likely) declarations_.variables.emplace("any in an include that a macro names");
    return;
  }
  const std::vector<SourceLine> lines = source_lines(source.text);
  const Declarations found =
      declarations_in(expanded_tokens(lines, [](std::size_t /*branch*/) { return true; }));
  if (found.variables.empty() && !(is_likely && std::ranges::any_of(lines, starts_branch))) return;

  const std::string name = compile({branch_probe(lines), source.options}).at("tilecl_probe").at(0).name;
  const std::string digits = name.substr(name.find('_') + 1);
  if (digits.back() == '0') return;
  declarations_ =
      declarations_in(expanded_tokens(lines, [&](std::size_t branch) { return digits.at(branch) == '1'; }));
}

std::set<std::string> ProgramVariables::used_by(const std::string& kernel) const {
  const auto& mentions = declarations_.mentions;
  if (!mentions.contains(kernel)) return declarations_.variables;
  std::set<std::string> reached{kernel};
  for (std::vector<std::string> open{kernel}; !open.empty();) {
    const auto definition = mentions.find(open.back());
    open.pop_back();
    if (definition == mentions.end()) continue;
    for (const std::string& word : definition->second) {
      if (reached.insert(word).second) open.push_back(word);
    }
  }
  std::erase_if(reached, [&](const std::string& word) { return !declarations_.variables.contains(word); });
  return reached;
}

}  // namespace tilecl::runtime
