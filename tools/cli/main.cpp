#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>
#include <span>
#include <tilecl/context.hpp>
#include <tilecl/error.hpp>

#include "commands.hpp"
#include "crashes.hpp"
#include "interrupts.hpp"

namespace {

constexpr int usage_status = static_cast<int>(tilecl::ErrorKind::usage);
constexpr int machine_status = static_cast<int>(tilecl::ErrorKind::machine);

CLI::Option* add_repeatable(CLI::App& command, const char* name, std::vector<std::string>& values,
                            const char* form, const char* help) {
  return command.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
}

void add_device_options(CLI::App& command, cli::Request& request) {
  command.add_option("--device", request.device,
                     "An index, gpu, cpu, a part of a name, a list of those, or all");
  add_repeatable(command, "--limit", request.limits, "LIMITS",
                 "Lowers what tilecl may use, as in memory=2GiB,fp64=off");
}

void add_job_options(CLI::App& command, cli::Request& request) {
  command.add_option("JOB", request.job, "The JSON job file")->required();
  add_repeatable(command, "--param", request.params, "NAME=VALUE", "Replaces a param");
  add_repeatable(command, "--input", request.inputs, "NAME=PATH",
                 "Replaces an input's path; options follow it as PATH::KEY=VALUE,...");
  add_repeatable(command, "--output", request.outputs, "NAME=PATH",
                 "Replaces an output's path, which options may follow too");
}

/// As CLI11 wants them. A space in front keeps an expression such as -hypot(x, y) from being read as options.
std::vector<std::string> reversed_words(int count, char** arguments) {
  std::vector<std::string> words;
  bool follows_eval = false;
  for (const std::string_view word : std::span(arguments, count).subspan(1)) {
    const bool is_negated =
        follows_eval && word.starts_with('-') && !word.starts_with("--") && word != "-o" && word != "-h";
    words.insert(words.begin(), (is_negated ? " " : "") + std::string(word));
    follows_eval = follows_eval || word == "eval";
  }
  return words;
}

int dispatch(int count, char** arguments, cli::Request& request) {
  CLI::App app("Runs NumPy-style expressions and JSON jobs on any OpenCL device.", "tilecl");
  app.set_version_flag("--version", "tilecl " + std::string(tilecl::version()));
  add_device_options(app, request);
  app.require_subcommand(0, 1);

  CLI::App* run = app.add_subcommand("run", "Runs a job");
  CLI::App* eval =
      app.add_subcommand("eval", "Evaluates an expression: tilecl eval 'sum(x * y)' x=a.npy y=b.npy");
  CLI::App* check = app.add_subcommand("check", "Finds what is wrong with a job without running it");
  CLI::App* devices = app.add_subcommand("devices", "Lists the devices, and marks the chosen ones");
  CLI::App* doctor = app.add_subcommand(
      "doctor", "Finds why a GPU is invisible, checks the device's answers, and prints a report");
  CLI::App* tune =
      app.add_subcommand("tune",
                         "Searches for the fastest \"tune\" values of a job's kernels, or without a job for "
                         "a faster tuning of the device, and stores the result");
  CLI::App* help = app.add_subcommand("help", "Lists the commands and functions, or describes one");
  for (CLI::App* command : {run, check}) add_job_options(*command, request);
  for (CLI::App* command : {run, eval, check, devices, doctor, tune}) add_device_options(*command, request);
  for (CLI::App* command : {run, eval, devices})
    command->add_flag("--json", request.json, "Prints one JSON object");
  for (CLI::App* command : {run, eval})
    command->add_option("--trace", request.trace, "Writes a timeline that Perfetto opens")->type_name("FILE");
  run->add_flag("--profile", request.profile,
                "Prints each step's and each kernel's time and launches on standard error");
  run->add_flag("--guard", request.guard, "Makes a kernel's write outside its arrays an error");
  run->add_flag("--explain", request.explain,
                "Prints each kernel, the steps in it and its bytes on standard error");
  CLI::Option* checkpoint =
      run->add_option("--checkpoint", request.checkpoint,
                      "Keeps what it takes to go on in this folder, also at SIGTERM, and goes on from there")
          ->type_name("DIR")
          ->check(
              [](const std::string& folder) { return folder.empty() ? "the folder's name is empty" : ""; });
  run->add_option("--checkpoint-every", request.checkpoint_every, "The time between checkpoints")
      ->type_name("SECONDS")
      ->capture_default_str()
      ->needs(checkpoint);
  bool uses_mpi = false;
  run->add_flag("--mpi", uses_mpi, "Shares the work among the ranks that mpirun has started");
  eval->add_option("EXPRESSION", request.expression)->required();
  eval->add_option("BINDINGS", request.bindings,
                   "NAME=PATH or NAME=NUMBER for each name in it; options follow a path as in "
                   "x=t.csv::columns=mass,dtype=int64");
  eval->add_option("-o,--output", request.output,
                   "Saves the result in this file, which options may follow too");
  CLI::Option* tuned_job = tune->add_option("JOB", request.job, "The JSON job file");
  add_repeatable(*tune, "--param", request.params, "NAME=VALUE", "Replaces a param")->needs(tuned_job);
  add_repeatable(*tune, "--input", request.inputs, "NAME=PATH", "Replaces an input's path")->needs(tuned_job);
  tune->add_option("--tolerance", request.tolerance,
                   "How far a set's float results may differ from the first's, relatively")
      ->capture_default_str()
      ->needs(tuned_job);
  tune->add_option("--seconds", request.seconds, "The time for the search")
      ->capture_default_str()
      ->check(CLI::PositiveNumber);
  tune->add_option("--from", request.tuning, "Starts from this tuning, such as the generic record gpu")
      ->type_name("TUNING")
      ->excludes(tuned_job);
  help->add_option("FUNCTION", request.function);
  const std::string overview = app.help();

  try {
    app.parse(reversed_words(count, arguments));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : usage_status;
  }

  if (uses_mpi) request.cluster = tilecl::Cluster::world();
  if (*run) std::cout << cli::run(request);
  if (*eval) std::cout << cli::eval(request);
  if (*check) std::cout << cli::check(request);
  if (*devices) std::cout << cli::devices(request);
  if (*tune) std::cout << cli::tune(request);
  const bool is_healthy = !*doctor || cli::doctor(request);
  if (*help) {
    const auto commands =
        app.get_subcommands([&](CLI::App* command) { return command->get_name() == request.function; });
    std::cout << (request.function.empty() ? overview + cli::list_functions()
                  : commands.empty()       ? cli::describe_function(request.function)
                                           : commands.front()->help("tilecl"));
  }
  if (app.get_subcommands().empty()) {
    std::cerr << overview;
    return usage_status;
  }
  if (!std::cout.flush()) throw tilecl::Error(tilecl::ErrorKind::machine, "cannot write to standard output");
  return is_healthy ? 0 : machine_status;
}

}  // namespace

int main(int count, char** arguments) {
  // A limit on file sizes should be an error with a message, as a full disk is.
  // Ignoring the signal would not last, as a driver's compiler installs a handler for it.
  sigset_t file_too_large;
  sigemptyset(&file_too_large);
  sigaddset(&file_too_large, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &file_too_large, nullptr);
  cli::watch_for_interrupts();
  cli::watch_for_crashes();
  cli::Request request;
  try {
    return dispatch(count, arguments, request);
  } catch (const tilecl::Error& error) {
    if (request.speaks()) std::cerr << "tilecl: " << error.what() << '\n';
    cli::honour_interrupt();
    return static_cast<int>(error.kind());
  } catch (const std::exception& error) {
    std::cerr << "tilecl: " << error.what() << '\n';
    return machine_status;
  }
}
