#include "host/job/run/step_parser.hpp"

#include <algorithm>

#include "host/core/refuse.hpp"
#include "host/io/formats.hpp"
#include "host/job/run/file_options.hpp"
#include "host/job/run/name_flow.hpp"
#include "host/ops/call/lexer.hpp"
#include "runtime/base/text.hpp"

namespace tilecl::detail {
namespace {

using Type = Json::value_t;
using std::filesystem::path;

Syntax term_at(const Json& entry, const char* key, const Json& fallback) {
  return at_place(fmt::format("'{}'", key),
                  [&] { return parse_term(entry.contains(key) ? entry[key] : fallback); });
}

std::vector<path> paths_in(const Json& json, const path& folder) {
  std::vector<path> paths;
  for (const Json& item : as_list(json)) paths.push_back(parse_path(item, folder));
  return paths;
}

KernelStep::Tune tune_of(Json entry) {
  const Json space = expect(entry["tune"], Type::object, "it");
  entry.erase("source");
  entry.erase("include");
  KernelStep::Tune tune{{}, term_at(space, "where", true), entry.dump()};
  for (const auto& item : space.items()) {
    if (item.key() == "where") continue;
    if (!is_name(item.key())) refuse("'{}' is no name", excerpt(item.key()));
    if (entry.contains("defines") && entry["defines"].contains(item.key()))
      refuse("'{}' is also among the defines", item.key());
    tune.lists.emplace_back(item.key(), term_at(space, item.key().c_str(), {}));
  }
  if (tune.lists.empty()) refuse(R"(it needs a name with its values, such as "TILE": [8, 16])");
  return tune;
}

KernelStep kernel_step(const Json& entry, const path& folder, const std::string& label) {
  check_keys(entry, {"kernel", "source", "defines", "include", "options", "args", "global", "local", "offset",
                     "split", "blocks", "tune"});
  std::string name = expect_string(entry["kernel"], "'kernel'");
  ProgramEntry program = parse_program(entry, folder);
  KernelStep step = parse_launch(entry);
  step.name = std::move(name);
  step.program = std::move(program);
  step.label = label;
  if (!entry.contains("tune")) return step;
  step.tune = at_place("'tune'", [&] { return tune_of(entry); });
  for (const auto& list : step.tune->lists)
    step.program.defines.emplace_back(list.first, Syntax{Syntax::Kind::name, list.first});
  return step;
}

PrintStep print_step(const Json& entry) {
  check_keys(entry, {"print"});
  PrintStep step;
  for (const Json& item : as_list(entry["print"])) {
    const std::string& text = expect_string(item, "an item of 'print'");
    step.items.push_back(
        {text, at_place(fmt::format("'{}'", excerpt(text)), [&] { return parse_expression(text); })});
  }
  return step;
}

void add_saved_file(SaveStep& step, const std::string& name, const Json& entry, const JobPlan& plan) {
  if (!is_name(name)) refuse("only a bare name is saved; assign it to one first");
  const OutputEntry output = parse_output(name, entry, {});
  check_dictionaries(plan, output);
  // A value may bring the ending.
  if (!output.path.native().ends_with('}')) check_output_format(step.folder / output.path);
  for (const SaveStep::File& other : step.files) {
    if (other.output.path == output.path &&
        (!has_keys(output.path) || other.output.options.key == output.options.key))
      refuse("{} is also the path of the output '{}'", output.path.string(), other.output.name);
  }
  const SaveStep::File& file = step.files.emplace_back(
      SaveStep::File{output, NamePattern(output.path.native()), NamePattern(output.options.key)});
  step.operands.push_back({Syntax::Kind::name, name});
  for (const NamePattern* pattern : {&file.path, &file.key}) {
    for (const std::string& field : pattern->names()) step.operands.push_back({Syntax::Kind::name, field});
  }
  for (const std::optional<Syntax>& option : {output.rate, output.range}) {
    if (option) step.operands.push_back(*option);
  }
}

SaveStep save_step(const Json& entry, const path& folder, const JobPlan& plan) {
  check_keys(entry, {"save"});
  SaveStep step{.folder = folder};
  for (const auto& item : expect(entry["save"], Type::object, "'save'").items())
    at_place(fmt::format("'{}'", excerpt(item.key())),
             [&] { add_saved_file(step, item.key(), item.value(), plan); });
  return step;
}

/// `body` parses the inner steps, given the loop's condition.
void parse_for(Step& step, const Json& json, const std::function<LoopBody(const Syntax&)>& body) {
  check_keys(json, {"for", "range", "in", "steps"});
  expect_string(json["for"], "'for'");
  const std::string name = parse_names(json["for"], "'for'")[0];
  if (json.contains("in")) {
    if (json.contains("range")) refuse("give either 'range' or 'in'");
    step.action = ListStep{name, term_at(json, "in", {}), body({})};
    return;
  }
  if (!json.contains("range")) refuse("'range' is missing, or 'in' for a list");
  CountStep loop{name, term_at(json, "range", {}), body({})};
  loop.usual = usual_pass(loop.body, name);
  step.action = std::move(loop);
}

class StepParser {
 public:
  StepParser(const path& folder, const JobPlan& plan) : folder_(folder), plan_(plan) {}

  /// Inner steps are numbered 2.1, 2.2 and so on, through the `else` too.
  Steps steps(const Json& list, const std::string& outer, std::size_t before = 0) {
    constexpr int most_steps = 100000;
    Steps result;
    for (const Json& json : list) {
      if (++count_ > most_steps) refuse("the job passes the limit of {} steps; use a loop", most_steps);
      const std::string number = outer + std::to_string(before + result.size() + 1);
      Step& step = result.emplace_back(Step{fmt::format("step {} ({})", number, excerpt(title(json))), {}});
      at_place(step.label, [&] { parse(step, json, number + '.'); });
    }
    return result;
  }

 private:
  static std::string title(const Json& json) {
    if (json.is_string()) return json.get<std::string>();
    for (const char* key : {"kernel", "for", "while", "if", "print", "save"}) {
      if (json.contains(key)) return fmt::format("{} {}", key, title(json[key]));
    }
    return json.dump();
  }

  void parse(Step& step, const Json& json, const std::string& outer) {
    constexpr int usual_limit = 1000000;
    const auto inner = [&](const char* key, std::size_t before = 0) {
      return steps(expect(required(json, key), Type::array, fmt::format("'{}'", key)), outer, before);
    };
    const auto body = [&](const Syntax& condition) {
      ++loops_;
      LoopBody result = loop_body(inner("steps"), condition);
      --loops_;
      return result;
    };
    if (json == "break" || json == "continue") {
      if (loops_ == 0) refuse("it has to be within a loop");
      step.action = json == "break" ? JumpStep::leave_loop : JumpStep::next_pass;
    } else if (json.is_string()) {
      step.action = parse_statement(json.get<std::string>());
    } else if (json.contains("kernel")) {
      step.action = kernel_step(json, folder_, step.label);
    } else if (json.contains("for")) {
      parse_for(step, json, body);
    } else if (json.contains("while")) {
      check_keys(json, {"while", "limit", "steps"});
      const Syntax condition = term_at(json, "while", {});
      step.action = WhileStep{condition, term_at(json, "limit", usual_limit), body(condition)};
    } else if (json.contains("if")) {
      check_keys(json, {"if", "steps", "else"});
      BranchStep branch{term_at(json, "if", {}), inner("steps"), {}};
      if (json.contains("else")) branch.otherwise = inner("else", branch.steps.size());
      step.action = std::move(branch);
    } else if (json.contains("print")) {
      step.action = print_step(json);
    } else if (json.contains("save")) {
      step.action = save_step(json, folder_, plan_);
    } else {
      std::string hint;
      if (json.is_object() && !json.empty())
        hint = runtime::suggestion(json.begin().key(), {"kernel", "for", "while", "if", "print", "save"});
      refuse(
          "a step has to be a string, or an object with the key 'kernel', 'for', 'while', 'if', 'print' or "
          "'save'{}",
          hint);
    }
  }

  const path& folder_;
  const JobPlan& plan_;
  int count_ = 0;
  int loops_ = 0;  ///< Around the present step.
};

}  // namespace

Steps parse_steps(const Json& list, const path& folder, const JobPlan& plan) {
  return StepParser(folder, plan).steps(list, {});
}

OutputEntry parse_output(const std::string& name, const Json& entry, const path& folder) {
  OutputEntry output{name, {}, {name}};
  if (entry.is_object()) parse_file_options(entry, output);
  output.path = parse_path(entry.is_object() ? required(entry, "path") : entry, folder);
  return output;
}

KernelStep parse_launch(const Json& entry) {
  KernelStep step;
  const Json arguments = entry.value("args", Json::array());
  for (const Json& json : expect(arguments, Type::array, "'args'")) {
    step.arguments.push_back(at_place(fmt::format("argument {}", step.arguments.size() + 1),
                                      [&] { return parse_argument(json); }));
    const Json& text = json.is_object() && !json.empty() ? json.front() : json;
    step.argument_names.push_back(text.is_string() ? fmt::format("'{}'", excerpt(text.get<std::string>()))
                                                   : "");
  }
  step.global = term_at(entry, "global", required(entry, "global"));
  step.local = term_at(entry, "local", nullptr);
  step.offset = term_at(entry, "offset", nullptr);
  step.split = term_at(entry, "split", true);
  if (!entry.contains("blocks")) return step;
  at_place("'blocks'", [&] {
    const Json& blocks = expect(entry["blocks"], Type::object, "it");
    check_keys(blocks, {"arrays", "halo", "axis"});
    step.blocks = {parse_names(required(blocks, "arrays"), "'arrays'"), term_at(blocks, "halo", 0),
                   term_at(blocks, "axis", 0)};
  });
  return step;
}

ProgramEntry parse_program(const Json& entry, const path& folder) {
  ProgramEntry program = parse_build(entry, folder);
  program.sources = paths_in(required(entry, "source"), folder);
  return program;
}

ProgramEntry parse_build(const Json& entry, const path& folder) {
  ProgramEntry program;
  if (entry.contains("include")) program.include = paths_in(entry["include"], folder);
  if (entry.contains("options")) {
    const Json& options = entry["options"];
    for (const Json& item : as_list(options)) program.options += expect_string(item, "'options'") + ' ';
  }
  program.folder = folder;
  if (!entry.contains("defines")) return program;
  for (const auto& define : expect(entry["defines"], Type::object, "'defines'").items()) {
    program.defines.emplace_back(
        define.key(), at_place(define_label(define.key()), [&] { return parse_term(define.value()); }));
  }
  return program;
}

path parse_path(const Json& json, const path& folder) {
  const std::string& text = expect_string(json, "the path");
  if (text.empty() || text.find('\0') != std::string::npos) refuse("the path is empty or holds a NUL");
  return folder / text;
}

std::vector<std::string> parse_names(const Json& json, std::string_view what) {
  std::vector<std::string> names;
  for (const Json& item : as_list(json)) {
    const std::string& name = expect_string(item, what);
    if (!is_name(name)) refuse("{} takes bare names, not '{}'", what, excerpt(name));
    if (std::ranges::count(names, name) > 0) refuse("{} repeats '{}'", what, name);
    names.push_back(name);
  }
  return names;
}

}  // namespace tilecl::detail
