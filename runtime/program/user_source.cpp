#include "runtime/program/user_source.hpp"

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <iomanip>
#include <random>
#include <set>
#include <sstream>

#include "runtime/base/error.hpp"
#include "runtime/base/file.hpp"
#include "runtime/base/text.hpp"
#include "runtime/program/source_lines.hpp"
#include "runtime/program/sources.hpp"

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

/// X, if all of the file lies within `#ifndef X`, `#define X` ... `#endif`.
std::string guard_of(std::vector<SourceLine> lines) {
  std::erase_if(lines, [](const SourceLine& line) { return source_tokens(line.text).empty(); });
  if (lines.size() < 3 || lines[0].directive != "ifndef" || lines[1].directive != "define" ||
      lines[1].operand.empty() || source_tokens(lines[1].operand)[0] != lines[0].operand) {
    return {};
  }
  int depth = 0;
  const auto end = std::ranges::find_if(lines, [&](const SourceLine& line) {
    depth += nesting(line);
    return depth == 0 || (depth == 1 && line.directive.starts_with("el"));
  });
  return end == lines.end() - 1 ? lines[0].operand : "";
}

/// Conditions are the compiler's to evaluate, so whatever is wrong with an include becomes an #error.
class Expander {
 public:
  explicit Expander(std::vector<path> folders) : folders_(std::move(folders)) {}

  /// `is_certain` says that no condition stands around the file.
  void add(const SourceFile& file, bool is_certain) {
    const path identity = std::filesystem::weakly_canonical(file.path);
    const std::vector<SourceLine> lines = lines_of(file);
    const std::string guard = guard_of(lines);
    const bool is_guarded = !guard.empty();
    const bool is_once = std::ranges::any_of(lines, is_pragma_once);
    const auto open = std::ranges::count(open_, identity);
    // Without this, headers that include each other would grow exponentially.
    if ((is_guarded || is_once) && (open > 0 || settled_.contains(identity))) return;
    if (open > 2) return write(fmt::format("#error {} includes itself without end", quoted(file.path)));
    if (is_certain) settled_[identity] = guard;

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
      if (line.directive == "undef")
        std::erase_if(settled_, [&](const auto& file) { return file.second == line.operand; });
      if (line.directive == "include") {
        include(name, line, depth <= certain_depth);
      } else {
        write(is_pragma_once(line) ? "" : with_answers(name, line.text));
      }
      // A branch that is not taken may have held an include, and its #line.
      if (line.directive == "include" || line.directive.starts_with("el") || line.directive == "endif")
        write(fmt::format("#line {} {}", line.next_number, quoted(name)));
    }
  }

  /// The name between the quotes or angle brackets with which the text starts.
  static std::string header_in(std::string_view text) {
    std::string name(text.substr(1, text.find_first_of("\">", 1) - 1));
    std::ranges::replace(name, '\\', '/');
    return name;
  }

  /// Empty if there is none.
  path find(const path& from, const std::string& name) const {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(from.parent_path() / name, ignored))
      return from.parent_path() / name;
    for (const path& folder : folders_) {
      if (std::filesystem::is_regular_file(folder / name, ignored)) return folder / name;
    }
    return {};
  }

  /// The compiler is not told the folders, so it cannot answer __has_include for them.
  std::string with_answers(const path& from, std::string line) const {
    constexpr std::string_view query = "__has_include";
    for (std::size_t at = line.find(query); at != std::string::npos; at = line.find(query, at + 1)) {
      const std::size_t start = line.find_first_not_of(" (", at + query.size());
      const std::size_t end = line.find(')', at);
      if (start < end && end != std::string::npos && !find(from, header_in(line.substr(start))).empty())
        line.replace(at, end + 1 - at, 1, '1');
    }
    return line;
  }

  void include(const path& from, const SourceLine& line, bool is_certain) {
    const std::string& operand =
        macros_.count(line.operand) == 1 ? macros_.find(line.operand)->second : line.operand;
    if (!operand.starts_with('"') && !operand.starts_with('<')) {
      source.is_complete = false;
      search_path.insert(std::filesystem::absolute(from).parent_path());
      for (const path& folder : folders_) search_path.insert(std::filesystem::absolute(folder / ""));
      return write(line.text);
    }
    const std::string name = header_in(operand);
    if (name.starts_with("tilecl/") && embedded_sources().contains(name))
      return write(with_built_in_includes(fmt::format("#include \"{}\"", name), name));
    if (const path found = find(from, name); !found.empty())
      return add({found, File::open(found).text()}, is_certain);
    write(fmt::format("#error {} is neither beside this file nor in an include folder", quoted(name)));
  }

  std::vector<path> folders_;
  std::multimap<std::string, std::string> macros_;  ///< One that has a single definition may name an include.
  std::vector<path> open_;
  std::map<path, std::string> settled_;  ///< Files that have certainly been included, and their guards.
  std::map<path, std::size_t> once_;
};

/// Moves -I and -D out of the options.
std::string other_options(const std::string& options, std::vector<path>& folders,
                          std::map<std::string, std::string>& defines) {
  const boost::escaped_list_separator<char> by_words("", " \t\n", "\"");
  std::string rest;
  std::string word;
  for (const std::string& piece : boost::tokenizer<boost::escaped_list_separator<char>>(options, by_words)) {
    word += piece;
    if (word.empty() || word == "-I" || word == "-D") continue;
    const std::size_t equals = word.find('=');
    if (word.starts_with("-I")) {
      folders.emplace_back(word.substr(2));
    } else if (word.starts_with("-D")) {
      defines[word.substr(2, equals - 2)] = equals == std::string::npos ? "1" : word.substr(equals + 1);
    } else {
      rest += word + ' ';
    }
    word.clear();
  }
  return rest;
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
  // An include that only the driver finds may have changed, so the text has to match no earlier one.
  if (!expander.source.is_complete) expander.source.text += fmt::format("\n// {}\n", std::random_device{}());
  expander.source.options = std::move(flags);
  return std::move(expander.source);
}

UserSource without_warnings(UserSource source) {
  source.options += "-w ";
  return source;
}

bool allows_uneven_groups(const UserSource& source) {
  const auto has = [&](std::string_view option) { return source.options.find(option) != std::string::npos; };
  return (has("-cl-std=CL2") || has("-cl-std=CL3")) && !has("-cl-uniform-work-group-size");
}

std::vector<path> include_folders(const std::string& options) {
  std::vector<path> folders;
  std::map<std::string, std::string> defines;
  other_options(options, folders, defines);
  return folders;
}

}  // namespace tilecl::runtime
