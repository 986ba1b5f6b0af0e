#include "commands.hpp"

#include <fmt/ranges.h>

#include <charconv>
#include <iostream>
#include <set>
#include <tilecl/tilecl.hpp>
#include <utility>

#include "crashes.hpp"
#include "doctor.hpp"
#include "file_argument.hpp"
#include "interrupts.hpp"
#include "profile.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

using Named = std::vector<std::pair<std::string, tilecl::Value>>;

[[noreturn]] void refuse(const std::string& message) {
  throw tilecl::Error(tilecl::ErrorKind::usage, message);
}

std::pair<std::string, std::string> split_binding(const std::string& binding) {
  const std::size_t equals = binding.find('=');
  if (equals == std::string::npos || equals == 0)
    refuse(fmt::format("expected name=value, but found '{}'", binding));
  return {binding.substr(0, equals), binding.substr(equals + 1)};
}

tilecl::ContextOptions options_for(const Request& request, Terminal& terminal) {
  tilecl::ContextOptions options{.device = request.device,
                                 .limits = fmt::format("{}", fmt::join(request.limits, ",")),
                                 .tuning = request.tuning,
                                 .on_notice = [&](std::string_view text) { terminal.note(text); },
                                 .trace = !request.trace.empty() || request.profile,
                                 .cluster = request.cluster,
                                 .guard = request.guard};
  if (!request.speaks()) options.on_notice = nullptr;
  if (request.speaks() && Terminal::can_draw())
    options.on_progress = [&](const tilecl::Progress& progress) { terminal.show(progress); };
  return options;
}

/// Later ranks put their number before the ending.
std::filesystem::path trace_path(const Request& request) {
  std::filesystem::path path = request.trace;
  if (path.empty() || request.speaks()) return path;
  return path.replace_extension(fmt::format("{}{}", request.cluster->rank(), path.extension().string()));
}

/// A context that draws its progress, can be interrupted, and leaves a trace if one was asked for.
class Workspace {
 public:
  explicit Workspace(const Request& request)
      : trace_(trace_path(request)),
        context_(options_for(request, terminal_)),
        guard_(context_, !request.checkpoint.empty()),
        crash_guard_(context_) {
    // A path that cannot be written should cost none of the work.
    write_trace();
  }

  const tilecl::Context& context() const { return context_; }
  Terminal& terminal() { return terminal_; }

  /// The trace of work that failed is written too: it is the more interesting one.
  template <class Work>
  auto run(Work work) {
    try {
      auto result = work();
      terminal_.close();
      write_trace();
      return result;
    } catch (const tilecl::Error& error) {
      if (error.kind() != tilecl::ErrorKind::machine) write_trace();
      throw;
    }
  }

 private:
  void write_trace() const {
    if (!trace_.empty()) context_.write_trace(trace_);
  }

  std::filesystem::path trace_;
  Terminal terminal_;
  tilecl::Context context_;
  InterruptGuard guard_;
  CrashGuard crash_guard_;
};

tilecl::Job job_for(const Request& request) {
  tilecl::Job job = tilecl::Job::from_file(request.job);
  const auto set_all = [&](const std::vector<std::string>& bindings, auto set) {
    for (const std::string& binding : bindings) {
      const auto [name, value] = split_binding(binding);
      set(name, value);
    }
  };
  using Text = const std::string&;
  set_all(request.params, [&](Text name, Text value) { job.set_param(name, value); });
  set_all(request.inputs, [&](Text name, Text file) { set_input(job, name, FileArgument(file)); });
  set_all(request.outputs, [&](Text name, Text file) { set_output(job, name, FileArgument(file)); });
  return job;
}

std::string json_object(const Named& values) {
  std::vector<std::string> members;
  for (const auto& [name, value] : values)
    members.push_back(tilecl::to_json(name) + ": " + tilecl::to_json(value));
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

bool is_number(const std::string& text) {
  double number = 0;
  return !text.empty() &&
         std::from_chars(text.data(), text.data() + text.size(), number).ptr == text.data() + text.size();
}

std::string results_text(const Request& request, const tilecl::Job& job, const tilecl::Values& results) {
  Named printed;
  std::set<std::string> seen;
  for (const std::string& name : job.printed()) {
    if (seen.insert(name).second) printed.emplace_back(name, results.at(name));
  }
  if (request.json) return json_object(printed) + '\n';
  std::string text;
  for (const auto& [name, value] : printed) {
    const std::string shown = tilecl::to_text(value);
    text += fmt::format("{} ={}{}\n", name, shown.find('\n') == std::string::npos ? ' ' : '\n', shown);
  }
  return text;
}

std::string evaluated(const Request& request, const tilecl::Context& context) {
  tilecl::Values names;
  FileArguments with_options;
  const FileArgument output(request.output);
  for (const std::string& binding : request.bindings) {
    const auto [name, text] = split_binding(binding);
    if (names.contains(name) || with_options.contains(name))
      refuse(fmt::format("the name '{}' is given twice", name));
    if (const FileArgument file(text); !file.options.empty()) {
      with_options.emplace(name, file);
    } else {
      names.emplace(name,
                    is_number(text) ? tilecl::evaluate(context, text) : tilecl::load_value(context, text));
    }
  }
  if (!with_options.empty()) names.merge(load_with_options(context, with_options));
  const tilecl::Value result = tilecl::evaluate(context, request.expression, names);
  std::string text = request.json             ? json_object({{"result", result}}) + '\n'
                     : request.output.empty() ? tilecl::to_text(result) + '\n'
                                              : "";
  if (!output.options.empty()) {
    save_with_options(context, result, output, names, with_options);
  } else if (!output.path.empty()) {
    tilecl::save_value(context, result, output.path);
  }
  return text;
}

std::string run_job(const Request& request) {
  const tilecl::Job job = job_for(request);
  std::optional<DivertedOutput> diverted;
  if (request.json) diverted.emplace();
  Workspace workspace(request);
  std::vector<tilecl::StepProfile> steps;
  tilecl::RunOptions options{.on_print = [&](std::string_view line) { workspace.terminal().print(line); },
                             .checkpoint = request.checkpoint,
                             .checkpoint_every = request.checkpoint_every,
                             .should_suspend = is_asked_to_terminate};
  if (request.profile) options.on_step = [&](const tilecl::StepProfile& step) { steps.push_back(step); };
  std::vector<tilecl::KernelProfile> kernels;
  if (request.explain)
    options.on_kernel = [&](const tilecl::KernelProfile& kernel) { kernels.push_back(kernel); };
  std::string text;
  options.on_results = [&](const tilecl::Values& results) {
    text = results_text(request, job, results);
    pass_point_of_no_return();
  };
  workspace.run([&] { return job.run(workspace.context(), {}, options); });
  const std::string table = request.profile ? profile_table(workspace.context(), steps) : "";
  if (request.speaks()) std::cerr << (request.explain ? plan_table(kernels) : "") << table;
  return text;
}

std::string tune_job(Request request) {
  // A set that writes outside its arrays must not win, nor spoil the others' data.
  request.guard = true;
  const tilecl::Job job = job_for(request);
  std::vector<tilecl::KernelTrial> so_far;
  const auto show = [&](const tilecl::KernelTrial& trial) {
    std::cerr << trial_line(so_far.emplace_back(trial));
  };
  try {
    const DivertedOutput diverted;
    Workspace workspace(request);
    return trial_table(workspace.run([&] {
      return job.tune(workspace.context(), {}, {request.seconds, request.tolerance, show});
    }));
  } catch (const tilecl::Error& error) {
    if (error.kind() == tilecl::ErrorKind::cancelled) std::cout << trial_table(ranked(so_far)) << std::flush;
    throw;
  }
}

/// Every rank asks after an error. If they cannot meet, the first one's message may never arrive.
bool has_lost_contact(const tilecl::Cluster& cluster) {
  try {
    cluster.together([] {});
    return false;
  } catch (const tilecl::Error&) {
    return true;
  }
}

}  // namespace

std::string run(const Request& request) {
  if (!request.cluster) return run_job(request);
  std::string text;
  try {
    request.cluster->together([&] { text = run_job(request); });
  } catch (const tilecl::Error& error) {
    if (error.kind() == tilecl::ErrorKind::machine && has_lost_contact(*request.cluster) && !request.speaks())
      std::cerr << fmt::format("tilecl: {}\n", error.what());
    throw;
  }
  return request.speaks() ? text : "";
}

std::string check(const Request& request) {
  Terminal terminal;
  job_for(request).check(options_for(request, terminal));
  return fmt::format("{}: no fault found\n", request.job);
}

std::string eval(const Request& request) {
  Workspace workspace(request);
  return workspace.run([&] { return evaluated(request, workspace.context()); });
}

std::string devices(const Request& request) {
  Terminal terminal;
  const tilecl::ContextOptions options = options_for(request, terminal);
  std::set<std::size_t> chosen;
  for (const tilecl::DeviceInfo& device : tilecl::Context({options.device, options.limits}).devices())
    chosen.insert(device.index);

  std::vector<std::string> entries;
  for (const tilecl::DeviceInfo& device : tilecl::devices(options)) {
    const bool is_chosen = chosen.contains(device.index);
    if (request.json) {
      entries.push_back(json_object({{"index", device.index},
                                     {"name", device.name},
                                     {"vendor", device.vendor},
                                     {"platform", device.platform},
                                     {"driver", device.driver},
                                     {"type", device.type},
                                     {"compute_units", device.compute_units},
                                     {"memory_bytes", device.memory_bytes},
                                     {"alloc_bytes", device.alloc_bytes},
                                     {"local_bytes", device.local_bytes},
                                     {"max_group", device.max_group},
                                     {"fp64", device.fp64},
                                     {"chosen", is_chosen}}));
    } else {
      entries.push_back(
          fmt::format("{} {}: {} ({}, {})\n     {} compute units, {} MiB usable, {} MiB a buffer, groups of "
                      "{}, {} KiB local, {}\n",
                      is_chosen ? '*' : ' ', device.index, device.name, device.type, device.platform,
                      device.compute_units, device.memory_bytes >> 20, device.alloc_bytes >> 20,
                      device.max_group, device.local_bytes >> 10, device.fp64 ? "fp64" : "no fp64"));
    }
  }
  if (request.json) return fmt::format("{{\"devices\": [{}]}}\n", fmt::join(entries, ", "));
  return fmt::format("{}", fmt::join(entries, ""));
}

std::string tune(const Request& request) {
  if (!request.job.empty()) return tune_job(request);
  Terminal terminal;
  const auto show = [](std::string_view trial) { std::cerr << trial << '\n'; };
  return fmt::format("The tuning is stored in {}\n",
                     tilecl::tune(options_for(request, terminal), {request.seconds, show}).string());
}

bool doctor(const Request& request) {
  Terminal terminal;
  return write_report(options_for(request, terminal), std::cout);
}

std::string list_functions() {
  constexpr std::size_t width = 90;
  std::string text = "Functions ('tilecl help NAME' describes one):";
  std::string family;
  for (const tilecl::FunctionInfo& function : tilecl::functions()) {
    if (std::exchange(family, function.family) != function.family) text += fmt::format("\n  {}\n   ", family);
    if (text.size() - text.rfind('\n') + function.name.size() > width) text += "\n   ";
    text += ' ' + function.name;
  }
  return text + '\n';
}

std::string describe_function(const std::string& name) {
  const tilecl::FunctionInfo function = tilecl::function_named(name);
  return fmt::format(
      "{}\n  {}\n{}", function.signature, function.summary,
      function.lacks.empty() ? "" : fmt::format("  Lacks: {}\n", fmt::join(function.lacks, ", ")));
}

}  // namespace cli
