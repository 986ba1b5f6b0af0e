#pragma once

#include <filesystem>
#include <set>
#include <tilecl/io.hpp>
#include <tilecl/kernel.hpp>
#include <variant>

#include "host/job/language/syntax.hpp"
#include "host/job/run/name_pattern.hpp"

// A job's steps, parsed.
namespace tilecl::detail {

struct Step;
using Steps = std::vector<Step>;

/// Where a program's source lies, and how it is built.
struct ProgramEntry {
  std::vector<std::filesystem::path> sources{};
  std::vector<std::pair<std::string, Syntax>> defines{};
  std::vector<std::filesystem::path> include{};
  std::string options{};
  std::filesystem::path folder{};  ///< The job's, for -I among the options.
};

inline std::string define_label(const std::string& name) {
  return "the define " + name + " (an expression; quote text as \"'float'\")";
}

struct KernelStep {
  struct Argument {
    enum class Kind { expression, in, local, fields, sampler };

    Kind kind;
    Syntax value;  ///< Each field of a struct has a word: "struct", "vector", or none.
    Sampler sampler{};
    std::optional<bool> normalized{};  ///< It is set for {"image": ...}.

    /// The variable that the kernel may write through it, or null.
    const std::string* target() const {
      const Syntax& whole = value.kind == Syntax::Kind::index ? value.children[0] : value;
      return kind == Kind::expression && whole.kind == Syntax::Kind::name ? &whole.text : nullptr;
    }
  };
  struct Tune {
    std::vector<std::pair<std::string, Syntax>> lists;  ///< Each name, and the values that it may have.
    Syntax where;
    std::string key;  ///< The step's text, less its paths.
  };
  struct Blocks {
    std::vector<std::string> arrays;
    Syntax halo;
    Syntax axis;
  };

  std::string name;
  ProgramEntry program{};
  std::vector<Argument> arguments{};
  Syntax global{};
  Syntax local{};
  Syntax offset{};
  Syntax split{};
  std::optional<Blocks> blocks{};
  std::optional<Tune> tune{};
  std::string label{};
  std::vector<std::string> argument_names{};  ///< For errors.
  std::optional<Kernel> compiled{};           ///< In place of `program`.
};

/// The steps that a loop repeats, and what they do to names.
struct LoopBody {
  Steps steps;
  std::vector<std::string> carried{};  ///< A pass may read what the pass before assigned.
  std::vector<std::string> dead{};     ///< Every pass assigns them before it reads them.
  std::set<std::string> read{};        ///< A pass may read what they held before it.
  std::vector<std::string> written{};  ///< Others whose items a pass may change.
  bool only_assigns_names = false;
};

/// A pass of a counting loop that takes none of its rare branches: those without an `else` whose conditions
/// depend only on the counter and on names that the loop leaves alone.
struct UsualPass {
  std::vector<Syntax> rare_conditions{};
  std::vector<std::string> carried{};  ///< As those of a LoopBody, as are the next.
  std::vector<std::string> written{};
  bool may_be_replayed = false;  ///< It does not read the counter or the clock, jump, print or save.
};

struct CountStep {
  std::string name;
  Syntax range{};
  LoopBody body;
  UsualPass usual{};
};

struct ListStep {
  std::string name;
  Syntax items{};
  LoopBody body;
};

struct WhileStep {
  Syntax condition;
  Syntax limit{};
  LoopBody body;
};

struct BranchStep {
  Syntax condition;
  Steps steps;
  Steps otherwise;
};

/// An expression to show, under its text.
struct PrintEntry {
  std::string name;
  Syntax expression;
};

struct PrintStep {
  std::vector<PrintEntry> items;
};

/// A name to save, and its file.
struct OutputEntry {
  std::string name;
  std::filesystem::path path;
  SaveOptions options{};
  std::optional<std::string> labels{};
  std::vector<std::optional<std::string>> column_labels{};
  // In place of the options' constants.
  std::optional<Syntax> rate{};
  std::optional<Syntax> range{};
};

struct SaveStep {
  struct File {
    OutputEntry output;  ///< The patterns take the place of its path and its key.
    NamePattern path;
    NamePattern key;
  };

  std::vector<File> files{};
  std::filesystem::path folder{};  ///< The job's.
  std::vector<Syntax> operands{};  ///< All that it evaluates.
};

/// `break` or `continue`.
enum class JumpStep { leave_loop, next_pass };

struct Step {
  std::string label;  ///< Its number and text, for errors.
  std::variant<Statement, KernelStep, CountStep, ListStep, WhileStep, BranchStep, JumpStep, PrintStep,
               SaveStep>
      action;
};

}  // namespace tilecl::detail
