#include "runtime/user_source.hpp"

#include <algorithm>
#include <iomanip>
#include <set>
#include <sstream>

#include "runtime/error.hpp"
#include "runtime/file.hpp"
#include "runtime/source_lines.hpp"
#include "runtime/sources.hpp"
#include "runtime/text.hpp"

namespace tilecl::runtime {
namespace {

using std::filesystem::path;

std::vector<SourceLine> lines_of(const SourceFile& file) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string_view text = file.text;
  if (text.find('\0') != std::string_view::npos)
    fail(Blame::request, "{} holds NUL bytes, as UTF-16 does; save it as UTF-8", file.path.string());
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return source_lines(text);
}

bool is_pragma_once(const SourceLine& line) { return line.directive == "pragma" && line.operand == "once"; }

/// How a line changes the depth of conditions.
int nesting(const SourceLine& line) {
  if (line.directive == "endif") return -1;
  return line.directive.starts_with("if") ? 1 : 0;
}

/// True if all of the file lies within `#ifndef X`, `#define X` ... `#endif`.
bool has_guard(std::vector<SourceLine> lines) {
  std::erase_if(lines, [](const SourceLine& line) { return source_tokens(line.text).empty(); });
  if (lines.size() < 3 || lines[0].directive != "ifndef" || lines[1].directive != "define" ||
      lines[1].operand.empty() || source_tokens(lines[1].operand)[0] != lines[0].operand) {
    return false;
  }
  int depth = 0;
  const auto end = std::ranges::find_if(lines, [&](const SourceLine& line) {
    depth += nesting(line);
    return depth == 0 || (depth == 1 && line.directive.starts_with("el"));
  });
  return end == lines.end() - 1;
}

/// Conditions are the compiler's to evaluate, so whatever is wrong with an include becomes an #error.
class Expander {
 public:
  explicit Expander(std::vector<path> folders) : folders_(std::move(folders)) {}

  /// `is_certain` says that no condition stands around the file.
  void add(const SourceFile& file, bool is_certain) {
    const path identity = std::filesystem::weakly_canonical(file.path);
    const std::vector<SourceLine> lines = lines_of(file);
    const bool is_guarded = has_guard(lines);
    const bool is_once = std::ranges::any_of(lines, is_pragma_once);
    const auto open = std::ranges::count(open_, identity);
    // Without this, headers that include each other would grow exponentially.
    if ((is_guarded || is_once) && (open > 0 || settled_.contains(identity))) return;
    if (open > 2) return write(fmt::format("#error {} includes itself without end", quoted(file.path)));
    if (is_certain) settled_.insert(identity);

    if (is_once) {
      const std::size_t number = once_.emplace(identity, once_.size()).first->second;
      write(fmt::format("#ifndef TILECL_ONCE_{0}\n#define TILECL_ONCE_{0}", number));
    }
    open_.push_back(identity);
    add_lines(file.path, lines, is_certain ? int{is_guarded} : -1);
    open_.pop_back();
    if (is_once) write("#endif");
  }

  UserSource source;
  std::set<path> search_path;  ///< For the includes that are left to the compiler.

 private:
  static std::string quoted(const path& name) { return (std::ostringstream() << name).str(); }

  void write(std::string_view line) {
    constexpr std::size_t most_bytes = 64 << 20;
    source.text.append(line) += '\n';
    if (source.text.size() > most_bytes)
      fail(Blame::request, "a program with its includes passes the limit of {}", size_text(most_bytes));
  }

  void add_lines(const path& name, const std::vector<SourceLine>& lines, int certain_depth) {
    write(fmt::format("#line 1 {}", quoted(name)));
    int depth = 0;
    for (const SourceLine& line : lines) {
      depth += nesting(line);
      if (line.directive == "define" && !line.operand.empty()) {
        const auto tokens = source_tokens(line.operand);
        macros_.emplace(tokens[0], tokens.size() == 2 ? tokens[1] : "");
      }
      if (line.directive == "include") {
        include(name, line, depth <= certain_depth);
      } else {
        write(is_pragma_once(line) ? "" : line.text);
      }
      // A branch that is not taken may have held an include, and its #line.
      if (line.directive == "include" || line.directive.starts_with("el") || line.directive == "endif")
        write(fmt::format("#line {} {}", line.next_number, quoted(name)));
    }
  }

  void include(const path& from, const SourceLine& line, bool is_certain) {
    std::vector<path> folders = folders_;
    folders.insert(folders.begin(), from.parent_path());
    const std::string& operand =
        macros_.count(line.operand) == 1 ? macros_.find(line.operand)->second : line.operand;
    if (!operand.starts_with('"') && !operand.starts_with('<')) {
      source.is_complete = false;
      for (const path& folder : folders) search_path.insert(std::filesystem::absolute(folder / ""));
      return write(line.text);
    }
    std::string name = operand.substr(1, operand.find_first_of("\">", 1) - 1);
    std::ranges::replace(name, '\\', '/');
    if (name.starts_with("tilecl/") && embedded_sources().contains(name))
      return write(with_built_in_includes(fmt::format("#include \"{}\"", name), name));
    for (const path& folder : folders) {
      const path found = folder / name;
      std::error_code ignored;
      if (std::filesystem::is_regular_file(found, ignored))
        return add({found, File::open(found).text()}, is_certain);
    }
    write(fmt::format("#error {} is neither beside this file nor in an include folder", quoted(name)));
  }

  std::vector<path> folders_;
  std::multimap<std::string, std::string> macros_;  ///< One that has a single definition may name an include.
  std::vector<path> open_;
  std::set<path> settled_;
  std::map<path, std::size_t> once_;
};

/// Moves -I and -D out of the options.
std::string other_options(const std::string& options, std::vector<path>& folders,
                          std::map<std::string, std::string>& defines) {
  std::istringstream words(options + ' ');
  std::string rest;
  for (std::string word; words >> word;) {
    const bool is_folder = word.starts_with("-I");
    if (!is_folder && !word.starts_with("-D")) {
      rest += word + ' ';
      continue;
    }
    if (!(words.seekg(2 - std::ssize(word), std::ios::cur) >> std::quoted(word))) break;
    const std::size_t equals = word.find('=');
    if (is_folder) {
      folders.emplace_back(word);
    } else {
      defines[word.substr(0, equals)] = equals == std::string::npos ? "1" : word.substr(equals + 1);
    }
  }
  return rest;
}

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

}  // namespace

UserSource assemble_source(const std::vector<SourceFile>& files, std::map<std::string, std::string> defines,
                           std::vector<path> folders, const std::string& options) {
  std::string flags = other_options(options, folders, defines);
  Expander expander(std::move(folders));
  std::string definitions;
  for (const auto& [name, value] : defines) {
    if (!is_identifier(name.substr(0, name.find('('))) ||
        (name + value).find_first_of("\r\n") != std::string::npos)
      fail(Blame::request, "the define '{}' needs a name of letters, digits and _, and a value on one line",
           name);
    definitions += fmt::format("#define {} {}\n", name, value);
  }
  expander.add({"defines", definitions}, true);
  for (const SourceFile& file : files) expander.add(file, true);
  for (const path& folder : expander.search_path) {
    if (folder.string().find(' ') == std::string::npos) flags += fmt::format("-I {} ", folder.string());
  }
  expander.source.options = std::move(flags);
  return std::move(expander.source);
}

std::vector<path> include_folders(const std::string& options) {
  std::vector<path> folders;
  std::map<std::string, std::string> defines;
  other_options(options, folders, defines);
  return folders;
}

std::string isolated(const UserSource& source, std::string_view exports, std::string_view prefix) {
  std::set<std::string> macros;
  std::string code;
  for (const SourceLine& line : source_lines(source.text)) {
    if (line.directive.empty()) code += line.text + '\n';
    if (line.directive == "define" && !line.operand.empty()) macros.emplace(source_tokens(line.operand)[0]);
  }
  std::set<std::string> names = declared_names(source_tokens(code));
  names.insert(macros.begin(), macros.end());

  // Some drivers define their built-in functions as macros, which have to come back afterwards.
  std::string before;
  std::string after;
  for (const std::string& name : names) {
    before += fmt::format("#pragma push_macro(\"{}\")\n", name);
    if (!macros.contains(name)) before += fmt::format("#undef {0}\n#define {0} {1}{0}\n", name, prefix);
    after += fmt::format("#undef {0}\n#pragma pop_macro(\"{0}\")\n", name);
  }
  return fmt::format("{}{}{}\n{}", before, source.text, exports, after);
}

}  // namespace tilecl::runtime
