#include <fmt/ranges.h>

#include <algorithm>
#include <tilecl/job.hpp>

#include "host/context/opening.hpp"
#include "host/engine/engine.hpp"
#include "host/job/language/interpreter.hpp"
#include "host/job/run/file_options.hpp"
#include "host/job/run/job_parser.hpp"
#include "host/job/run/names.hpp"
#include "host/job/run/run.hpp"
#include "runtime/base/file.hpp"
#include "runtime/base/text.hpp"

namespace tilecl {

using namespace detail;

namespace {

template <class Entry>
std::vector<std::string> names_of(const std::vector<Entry>& entries) {
  std::vector<std::string> names(entries.size());
  std::ranges::transform(entries, names.begin(), &Entry::name);
  return names;
}

void check_declared(const JobPlan& plan, std::string_view kind, const std::string& name,
                    const std::vector<std::string>& names) {
  if (std::ranges::count(names, name) > 0) return;
  refuse("{} declares no {} '{}' (it has {}){}", plan.label, kind, name,
         names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", ")),
         runtime::suggestion(name, names));
}

void check_given(const JobPlan& plan, const Values& given) {
  std::vector<std::string> declared = names_of(plan.params);
  for (const JobPlan::Input& input : plan.inputs) declared.push_back(input.name);
  for (const auto& entry : given) check_declared(plan, "param or input", entry.first, declared);
}

/// A copy of the plan in which `change` has been applied to one declared entry.
template <class Entry, class Change>
std::shared_ptr<JobPlan> changed(const JobPlan& plan, std::vector<Entry> JobPlan::*entries,
                                 std::string_view kind, const std::string& name, Change change) {
  check_declared(plan, kind, name, names_of(plan.*entries));
  auto copy = std::make_shared<JobPlan>(plan);
  Entry& entry = *std::ranges::find((*copy).*entries, name, &Entry::name);
  at_place(fmt::format("{} '{}'", kind, name), [&] { change(entry); });
  return copy;
}

Json options_object(std::string_view json) {
  Json options = parse_json(json);
  expect(options, Json::value_t::object, "the options");
  if (options.contains("path") || options.contains("default")) refuse("'path' and 'default' are no options");
  return options;
}

bool is_constant(const Value& value) {
  return value.tuple() != nullptr ? std::ranges::all_of(*value.tuple(), is_constant)
                                  : value.array() == nullptr && value.sparse() == nullptr;
}

Value param_from(std::string_view text, const Value& declared) {
  if (declared.text() != nullptr) return std::string(text);
  try {
    Value value = evaluate(dry_context(), text, {{"true", true}, {"false", false}, {"null", {}}});
    // A decimal comma would otherwise make a tuple of two numbers.
    if (declared.number() != nullptr && value.tuple() != nullptr &&
        text.find_first_of("([") == std::string_view::npos) {
      refuse("write a decimal point, or parentheses around a tuple");
    }
    if (is_constant(value)) return value;
  } catch (const Error& error) {
    refuse("'{}' is no number, quoted string or list: {}", text, error.what());
  } catch (const ValueUnknown&) {
    // It needs a device, and so is no constant.
  }
  refuse("'{}' is no number, quoted string or list; an array has to be an input", text);
}

}  // namespace

Job Job::from_file(const std::filesystem::path& path) {
  const std::string text = guarded([&] {
    constexpr std::uint64_t largest_job = 64 << 20;
    const runtime::File file = runtime::File::open(path);
    if (file.size() > largest_job)
      refuse("{} passes the limit of 64 MiB for a job; data belongs in inputs", file.name());
    return file.text();
  });
  return Job(std::make_shared<JobPlan>(parse_job(text, path.string(), path.parent_path())));
}

Job Job::from_text(std::string_view json, const std::filesystem::path& folder) {
  return Job(std::make_shared<JobPlan>(parse_job(json, "the job", folder)));
}

void Job::set_param(const std::string& name, std::string_view text) {
  plan_ = changed(*plan_, &JobPlan::params, "param", name,
                  [&](JobPlan::Param& param) { param.value = param_from(text, param.value); });
}

void Job::set_input(const std::string& name, const std::filesystem::path& path) {
  plan_ = changed(*plan_, &JobPlan::inputs, "input", name, [&](JobPlan::Input& input) { input.path = path; });
}

void Job::set_output(const std::string& name, const std::filesystem::path& path) {
  plan_ = changed(*plan_, &JobPlan::outputs, "output", name,
                  [&](JobPlan::Output& output) { output.path = path; });
}

void Job::set_input_options(const std::string& name, std::string_view json) {
  plan_ = changed(*plan_, &JobPlan::inputs, "input", name,
                  [&](JobPlan::Input& input) { parse_file_options(options_object(json), input); });
}

void Job::set_output_options(const std::string& name, std::string_view json) {
  const auto plan = changed(*plan_, &JobPlan::outputs, "output", name, [&](JobPlan::Output& output) {
    parse_file_options(options_object(json), output);
    check_dictionaries(*plan_, output);
  });
  find_dead_names(*plan);
  plan_ = plan;
}

std::vector<std::string> Job::printed() const { return names_of(plan_->prints); }

void Job::check(const ContextOptions& options) const { run_job(*plan_, dry_context(options), {}, {}); }

Values Job::run(const Context& context, const Values& given, const RunOptions& options) const {
  check_given(*plan_, given);
  return run_job(*plan_, context, given, options);
}

std::vector<KernelTrial> Job::tune(const Context& context, const Values& given,
                                   const KernelTuneOptions& options) const {
  check_given(*plan_, given);
  return tune_job(*plan_, context, given, options);
}

Value evaluate(const Context& context, std::string_view expression, const Values& names) {
  const detail::Syntax syntax = detail::parse_expression(expression);
  detail::NameChecker checker;
  detail::Interpreter interpreter(context);
  for (const auto& [name, value] : names) {
    checker.define(name);
    interpreter.define(name, value);
  }
  checker.check_call_or_value(syntax);
  return detail::guarded([&] { return interpreter.evaluate(syntax); });
}

}  // namespace tilecl
