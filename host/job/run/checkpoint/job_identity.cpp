#include "host/job/run/checkpoint/job_identity.hpp"

#include <fmt/ranges.h>

#include "host/driver/communicator.hpp"
#include "host/graph/evaluate.hpp"
#include "host/io/patterns.hpp"
#include "host/job/run/checkpoint/digest.hpp"
#include "host/job/run/checkpoint/value_records.hpp"
#include "host/job/run/kernel_steps.hpp"
#include "host/job/run/name_flow.hpp"

namespace tilecl::detail {
namespace {

std::string value_digest(const Value& value, Engine& engine) {
  Json arrays = Json::array();
  ValueWriter writer([&](const Array& x) {
    if (engine_of(x).get() != &engine) refuse("it belongs to another context than the job's");
    // Checkpoints can then refer to it, however it was written.
    engine.locked([&] { whole_storage(x); });
    arrays.push_back(Json::array({x.shape(), name_of(x.dtype()), items_digest(x)}));
    return arrays.size() - 1;
  });
  writer.add(value);
  return text_digest(writer.record().dump() + arrays.dump());
}

/// A path may hold any bytes, and JSON may not.
std::string in_utf8(const std::string& text) {
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace)).get<std::string>();
}

void add_differences(std::vector<std::string>& names, const std::map<std::string, std::string>& now,
                     const Json& record) {
  auto earlier = record.get<std::map<std::string, std::string>>();
  for (const auto& [name, digest] : now) {
    if (const auto found = earlier.extract(name); !found || found.mapped() != digest) names.push_back(name);
  }
  for (const auto& gone : earlier) names.push_back(gone.first);
}

}  // namespace

JobIdentity::JobIdentity(const JobPlan& plan, const Values& given, Engine& engine) {
  for (const auto& [name, text] : plan.definitions) parts_[name] = text_digest(text);
  // The results decide which names are kept. Their files do not.
  std::set<std::string> results;
  for (const JobPlan::Output& output : plan.outputs) results.insert(output.name);
  parts_["the names under 'outputs'"] = text_digest(Json(results).dump());
  parts_["the job's 'print'"] =
      text_digest(list_record(plan.prints, std::mem_fn(&JobPlan::Print::name)).dump());

  const auto add_value = [&](const std::string& label, const Value& value) {
    parts_[label] = at_place(label, [&] { return value_digest(value, engine); });
  };
  for (const JobPlan::Param& param : plan.params)
    add_value(fmt::format("the param '{}'", param.name),
              given.contains(param.name) ? given.at(param.name) : param.value);
  for (const JobPlan::Input& input : plan.inputs) {
    parts_[fmt::format("the options of the input '{}'", input.name)] = text_digest(input.definition);
    if (given.contains(input.name))
      add_value(fmt::format("the input '{}'", input.name), given.at(input.name));
  }
  on_one_rank(engine, [&] {
    for (const JobPlan::Input& input : plan.inputs) {
      if (input.path && !given.contains(input.name))
        at_place(fmt::format("input '{}'", input.name), [&] { add_input_file(input, engine.monitor()); });
    }
    if (plan.functions) add_program(plan.functions->program, "'functions'", engine.monitor());
    for_each_kernel_step(*plan.steps, [&](const KernelStep& step) {
      add_program(step.program, "the kernel " + step.name, engine.monitor());
    });
  });
}

void JobIdentity::add_input_file(const JobPlan::Input& input, const runtime::Monitor& monitor) {
  std::error_code ignored;
  const bool is_stack = is_pattern(input.path->native()) && !exists(*input.path, ignored);
  std::string digests = is_stack ? "stack" : "";
  for (const std::string& path : is_stack ? paths_matching(*input.path) : std::vector{input.path->string()})
    digests += file_digest(path, monitor);
  parts_[fmt::format("the input '{}'", input.name)] = text_digest(digests);
}

void JobIdentity::add_program(const ProgramEntry& program, const std::string& user,
                              const runtime::Monitor& monitor) {
  const auto add = [&](Digests& digests, const std::string& name, const auto& digest) {
    std::string& so_far = digests[in_utf8(fmt::format("{} of {}", name, user))];
    try {
      so_far = text_digest(so_far + guarded(digest));
    } catch (const Error& error) {
      // A source that cannot be read is an error only if its step is reached.
      if (error.kind() != ErrorKind::usage) throw;
    }
  };
  for (const std::filesystem::path& path : program.sources)
    add(parts_, "the source " + path.filename().string(), [&] { return file_digest(path, monitor); });
  add(includes_, "an include", [&] { return source_without_paths(program); });
}

Json JobIdentity::record() const { return {{"parts", parts_}, {"includes", includes_}}; }

void JobIdentity::check(const Json& earlier, bool is_same_release) const {
  constexpr std::size_t most_named = 8;
  std::vector<std::string> names;
  add_differences(names, parts_, earlier.at("parts"));
  if (names.empty() && is_same_release) add_differences(names, includes_, earlier.at("includes"));
  if (names.empty()) return;
  if (names.size() > most_named) {
    names.resize(most_named);
    names.back() = "more";
  }
  refuse("the job has changed since, in {}; undo that, or delete the checkpoint to start again",
         fmt::join(names, " and "));
}

}  // namespace tilecl::detail
