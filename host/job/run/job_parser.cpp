#include "host/job/run/job_parser.hpp"

#include "host/job/run/file_options.hpp"
#include "host/job/run/json.hpp"
#include "host/job/run/name_flow.hpp"
#include "host/job/run/names.hpp"
#include "host/job/run/step_parser.hpp"
#include "host/ops/call/lexer.hpp"

namespace tilecl::detail {
namespace {

using Type = Json::value_t;

class JobParser {
 public:
  JobParser(const Json& job, const std::filesystem::path& folder) : job_(job), folder_(folder) {}

  void parse(JobPlan& plan) {
    check_version();
    check_keys(job_, {"version", "$schema", "description", "params", "functions", "inputs", "steps",
                      "outputs", "print"});
    for_each("params", "param", [&](const std::string& name, const Json& value) {
      plan.params.push_back({name, constant_in(value)});
      declare(name);
    });
    if (const Json& entry = section("functions", Type::object); entry.is_object())
      plan.functions = at_place("'functions'", [&] { return functions(entry); });
    for_each("inputs", "input", [&](const std::string& name, const Json& entry) {
      plan.inputs.push_back(input(name, entry));
      declare(name);
    });
    const Json& steps = section("steps", Type::array);
    plan.steps = std::make_shared<Steps>(parse_steps(steps, folder_, plan));
    if (plan.functions) plan.definitions.emplace_back("'functions'", canonical_text(job_["functions"]));
    for (std::size_t at = 0; at < steps.size(); ++at)
      plan.definitions.emplace_back(fmt::format("step {}", at + 1), canonical_text(steps[at]));
    names_.check(*plan.steps);
    for_each("outputs", "output", [&](const std::string& name, const Json& entry) {
      plan.outputs.push_back(output(name, entry));
      check_dictionaries(plan, plan.outputs.back());
    });
    for (const Json& item : section("print", Type::array)) {
      const std::string& text = expect_string(item, "an item of 'print'");
      plan.prints.push_back(
          {text, at_place(fmt::format("print '{}'", excerpt(text)), [&] { return expression(text); })});
    }
    find_dead_names(plan);
  }

 private:
  void check_version() const {
    expect(job_, Type::object, "a job");
    if (job_.contains("version") && job_["version"] != 1) {
      refuse("the job has \"version\": {}, but this tilecl reads version 1", excerpt(job_["version"].dump()));
    }
  }

  const Json& section(const char* key, Type type) const {
    static const Json nothing;
    return job_.contains(key) ? expect(job_[key], type, fmt::format("'{}'", key)) : nothing;
  }

  template <class Visit>
  void for_each(const char* key, std::string_view kind, Visit visit) const {
    for (const auto& entry : section(key, Type::object).items()) {
      at_place(fmt::format("{} '{}'", kind, excerpt(entry.key())), [&] {
        if (!is_name(entry.key())) refuse("a name is made of letters, digits and _, and is no keyword");
        visit(entry.key(), entry.value());
      });
    }
  }

  void declare(const std::string& name) {
    if (!declared_.insert(name).second) refuse("a param has this name already");
    names_.define(name);
  }

  Syntax expression(std::string_view text) const {
    Syntax syntax = parse_expression(text);
    names_.check(syntax);
    return syntax;
  }

  std::filesystem::path path(const Json& json) const { return parse_path(json, folder_); }

  JobPlan::Input input(const std::string& name, const Json& entry) {
    JobPlan::Input result{name};
    if (entry.is_null()) return result;
    if (!entry.is_object()) return {name, path(entry)};
    parse_file_options(entry, result);
    if (entry.contains("path") && entry.contains("default")) refuse("give either 'path' or 'default'");
    if (entry.contains("path")) result.path = path(entry["path"]);
    if (entry.contains("default")) {
      const Json& fallback = entry["default"];
      result.fallback = fallback.is_string() ? expression(fallback.get<std::string>())
                                             : Syntax{.literal = constant_in(fallback)};
    }
    return result;
  }

  JobPlan::Functions functions(const Json& entry) {
    check_keys(entry, {"source", "names", "defines", "include"});

    JobPlan::Functions result{parse_program(entry, folder_),
                              parse_names(required(entry, "names"), "'names'")};
    names_.check(result.program);
    for (const std::string& name : result.names) names_.define_function(name);
    return result;
  }

  JobPlan::Output output(const std::string& name, const Json& entry) const {
    expression(name);
    JobPlan::Output result = parse_output(name, entry, folder_);
    for (const std::optional<Syntax>& option : {result.rate, result.range}) {
      if (option) names_.check(*option);
    }
    return result;
  }

  const Json& job_;
  const std::filesystem::path& folder_;
  NameChecker names_;
  std::set<std::string> declared_;
};

}  // namespace

std::string JobPlan::dictionary_named(const std::string& name) const {
  if (std::ranges::any_of(inputs, [&](const Input& input) { return input.labels == name; })) return name;
  const auto input = std::ranges::find(inputs, name, &Input::name);
  if (input == inputs.end() || !input->labels)
    refuse("no input of categories has the name or the \"labels\" '{}'", excerpt(name));
  return *input->labels;
}

void find_dead_names(JobPlan& plan) {
  NameFlow results;
  for (const JobPlan::Output& output : plan.outputs) {
    results.read.insert(output.name);
    if (output.rate) results.add(*output.rate);
    if (output.range) results.add(*output.range);
  }
  for (const JobPlan::Print& print : plan.prints) results.add(print.expression);
  plan.dead_after = names_dead_after(*plan.steps, results);
}

JobPlan parse_job(std::string_view json, std::string label, const std::filesystem::path& folder) {
  JobPlan plan{std::move(label)};
  at_place(plan.label, [&] {
    const Json job = parse_json(json);
    JobParser(job, folder).parse(plan);
    if (!job.contains("version")) refuse("the job has no version; add \"version\": 1");
  });
  return plan;
}

}  // namespace tilecl::detail
