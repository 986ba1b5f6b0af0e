#include "runtime/program/programs.hpp"

#include <algorithm>
#include <chrono>
#include <regex>
#include <sstream>

#include "runtime/base/error.hpp"
#include "runtime/device/process.hpp"
#include "runtime/device/quirks.hpp"
#include "runtime/program/build.hpp"
#include "runtime/program/joined_source.hpp"
#include "runtime/program/sources.hpp"
#include "runtime/program/trial_build.hpp"

namespace tilecl::runtime {
namespace {

/// Adds its lifetime to a total.
class Stopwatch {
 public:
  explicit Stopwatch(double& seconds) : seconds_(seconds) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  double& seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

using Space = KernelParameter::Space;

Space space_of(const cl::Kernel& kernel, cl_uint number) {
  // The headers for OpenCL 1.2 lack this name.
  constexpr cl_kernel_arg_type_qualifier pipe_qualifier = 1 << 3;
  if ((kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(number) & pipe_qualifier) != 0) return Space::pipe;
  if (kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(number) != CL_KERNEL_ARG_ACCESS_NONE) {
    // NVIDIA's driver gives a pipe no qualifier, but the type of its packets.
    static const std::regex numbers(R"((u?(char|short|int|long)|half|float|double)\d*)");
    return std::regex_match(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(number), numbers) ? Space::pipe
                                                                                         : Space::image;
  }
  switch (kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(number)) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
      return Space::global;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
      return Space::constant;
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
      return Space::local;
    default:
      return Space::value;
  }
}

ArgumentType type_of(const cl::Kernel& kernel, cl_uint number) {
  static const std::map<std::string, ArgumentType> numbers{
      {"int", ArgumentType::int32},    {"uint", ArgumentType::uint32},   {"long", ArgumentType::int64},
      {"ulong", ArgumentType::uint64}, {"float", ArgumentType::float32}, {"double", ArgumentType::float64}};
  if (const Space space = space_of(kernel, number); space != Space::value)
    return space == Space::local ? ArgumentType::local : ArgumentType::buffer;
  const auto found = numbers.find(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(number));
  return found != numbers.end() ? found->second : ArgumentType::bytes;
}

/// Drivers know the types only after compiling the source. A cached kernel has had them checked then.
std::vector<ArgumentType> built_in_parameters(const cl::Kernel& kernel, bool is_from_source) {
  std::vector<ArgumentType> types(kernel.getInfo<CL_KERNEL_NUM_ARGS>() - 1, ArgumentType::unknown);
  for (cl_uint at = 0; is_from_source && at < types.size(); ++at) types[at] = type_of(kernel, at + 1);
  return types;
}

std::vector<cl::Kernel> kernels_of(cl::Program program) {
  std::vector<cl::Kernel> kernels;
  if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() > 0) program.createKernels(&kernels);
  return kernels;
}

/// Drivers know signatures only after compiling the source, so they are cached beside the binary, as text: a
/// kernel's name and count, then a line for each parameter.
std::string signatures_text(const cl::Program& program) {
  std::string text = "\n";
  for (const cl::Kernel& kernel : kernels_of(program)) {
    const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
    text += fmt::format("{} {}\n", kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(), count);
    for (cl_uint number = 0; number < count; ++number) {
      const auto access = kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(number);
      const bool is_const =
          access != CL_KERNEL_ARG_ACCESS_NONE
              ? access == CL_KERNEL_ARG_ACCESS_READ_ONLY
              : (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(number) & CL_KERNEL_ARG_TYPE_CONST) != 0;
      text += fmt::format("{} {:d} {:d} _{} {}\n", static_cast<int>(space_of(kernel, number)), is_const,
                          access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
                          kernel.getArgInfo<CL_KERNEL_ARG_NAME>(number),
                          kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(number));
    }
  }
  return text;
}

Signatures signatures_in(const std::string& text) {
  Signatures signatures;
  std::istringstream words(text);
  // A locale may group digits by spaces.
  words.imbue(std::locale::classic());
  std::string name;
  for (std::size_t count = 0; words >> name >> count;) {
    std::vector<KernelParameter>& parameters = signatures[name];
    parameters.resize(count);
    for (KernelParameter& parameter : parameters) {
      int space = 0;
      std::getline(
          words >> space >> parameter.is_const >> parameter.is_write_only >> parameter.name >> std::ws,
          parameter.type);
      parameter.space = static_cast<Space>(space);
      parameter.name.erase(0, 1);
    }
    if (count == 1 && parameters[0].name == "tilecl_stand_in") parameters.clear();
  }
  return signatures;
}

/// The log's other lines quote the source, count the warnings, or are a driver's remarks on every kernel.
std::vector<std::string> warnings_in(const std::string& log) {
  std::vector<std::string> warnings;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("warning: ") != std::string::npos) warnings.push_back(line);
  }
  return warnings;
}

}  // namespace

Kernel& Programs::kernel(const std::string& key, const std::function<KernelSource()>& generate,
                         std::size_t threads) {
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
  const KernelSource source = generate();
  Kernel kernel{
      .bound = {},
      .name = source.entry,
      .parameters = {},
      .unbuilt_source = joined_source(source.users, with_built_in_includes(source.text, "generated"))};
  // Errors in users' code have to come at the call.
  if (threads == 1 || !source.users.empty()) complete(kernel);
  Kernel& kept = kernels_.emplace(key, std::move(kernel)).first->second;
  if (kept.is_complete()) return kept;
  if (building_.size() >= threads) complete(*building_.front().first);
  building_.emplace_back(&kept, std::async(std::launch::async, &Programs::load_or_compile, this,
                                           kept.unbuilt_source, kernel_options()));
  return kept;
}

void Programs::complete(Kernel& kernel) {
  if (kernel.is_complete()) return;
  const Built built = counted(kernel.name, [&] {
    const auto started = std::ranges::find(building_, &kernel, [](const auto& build) { return build.first; });
    if (started == building_.end()) return load_or_compile(kernel.unbuilt_source, kernel_options());
    std::future<Built> result = std::move(started->second);
    building_.erase(started);
    return result.get();
  });
  const cl::Kernel handle(built.program, kernel.name.c_str());
  kernel.bound = BoundKernel(handle);
  kernel.parameters = built_in_parameters(handle, built.is_from_source);
  kernel.unbuilt_source = std::string();
}

void Programs::await_builds() const {
  for (const auto& build : building_) build.second.wait();
}

cl::Program Programs::built(const std::string& source, const std::string& options, std::string_view label) {
  return counted(label, [&] { return load_or_compile(source, options); }).program;
}

std::string Programs::kernel_options() const { return build_options(device_) + " -cl-kernel-arg-info"; }

Programs::Built Programs::load_or_compile(const std::string& source, const std::string& options) const {
  const std::string entry = cache_key(source, options);
  // Ranks would all compile the same, and PoCL fails or aborts when they do so at once.
  const std::optional<File> turn = cache_.hold(entry);
  if (const cl::Program loaded = load(entry, options); loaded() != nullptr) return {loaded, false};
  const cl::Program program = compile(source, options);
  store(entry, program);
  return {program, true};
}

Programs::Built Programs::counted(std::string_view label, const std::function<Built()>& build) {
  const Trace::Span span(queues_.trace(), {"host", "kernel builds"}, label);
  const Stopwatch stopwatch(counters_.build_seconds);
  Built built = build();
  counters_.builds += built.is_from_source ? 1 : 0;
  return built;
}

bool Programs::verdict(const std::string& name, const std::function<bool()>& check) {
  const std::string key = cache_key(name, "verdict");
  BinaryCache::Binary passed = cache_.find(key);
  if (passed.empty()) {
    const Trace::Span span(queues_.trace(), {"host", "checks of libraries"}, name);
    passed.push_back(check() ? 1 : 0);
    cache_.store(key, passed);
  }
  return passed[0] != 0;
}

const UserProgram& Programs::user_program(const UserSource& source) {
  const std::string key = cache_key(source.text, source.options);
  if (const auto known = user_programs_.find(key); known != user_programs_.end()) return known->second;

  const Trace::Span span(queues_.trace(), {"host", "kernel builds"}, "a user's program");
  const Stopwatch stopwatch(counters_.build_seconds);
  const std::optional<File> turn = cache_.hold(key);
  const std::string signatures_key = "signatures with access\n" + key;
  const std::string log_key = "log\n" + key;
  BinaryCache::Binary log = cache_.find(log_key);
  BinaryCache::Binary signatures = cache_.find(signatures_key);
  cl::Program program = signatures.empty() || log.empty() ? cl::Program() : load(key, source.options);
  if (program() == nullptr) {
    std::string text;
    std::tie(program, text) = compile_described(source);
    signatures.assign(text.begin(), text.end());
    // The cache keeps nothing that is empty.
    text = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(queues_.device()) + '\n';
    log.assign(text.begin(), text.end());
    if (source.is_complete) {
      store(key, program);
      cache_.store(log_key, log);
      cache_.store(signatures_key, signatures);
    }
  }
  return user_programs_
      .emplace(key,
               UserProgram{program, signatures_in({signatures.begin(), signatures.end()}),
                           warnings_in(with_original_places(device_, {log.begin(), log.end()}, source.text))})
      .first->second;
}

void Programs::claim_variables(const UserSource& source, const std::string& kernel,
                               const UserProgram& build) {
  Claims& claims = claims_[&user_program(source)];
  for (const auto& [earlier, other_build] : claims.kernels) {
    if (other_build == &build) continue;
    if (!claims.variables)
      claims.variables.emplace(
          source, [&](const UserSource& probe) { return user_program(without_warnings(probe)).signatures; });
    const std::set<std::string> theirs = claims.variables->used_by(earlier);
    for (const std::string& variable : claims.variables->used_by(kernel)) {
      if (!theirs.contains(variable)) continue;
      fail(Blame::request,
           "it shares a program-scope variable ({}) with an earlier launch of {}, and would see another "
           "copy: split ranges have a build of their own, as have groups beyond a kernel's usual size. "
           "Pass the variable as an array, declare it const, or keep the ranges within one enqueue",
           variable, earlier);
    }
  }
  claims.kernels.emplace(kernel, &build);
}

std::pair<cl::Program, std::string> Programs::compile_described(const UserSource& source) {
  const std::string options = source.options + " -cl-kernel-arg-info";
  ++counters_.builds;
  try {
    const cl::Program program = compile(source.text, options);
    return {program, signatures_text(program)};
  } catch (const Error& error) {
    if (!is_failure_to_describe(error.what())) throw;
  }
  counters_.builds += 2;
  const cl::Program program = compile(source.text, source.options);
  std::string stand_ins;
  for (const cl::Kernel& kernel : kernels_of(program)) {
    if (kernel.getInfo<CL_KERNEL_NUM_ARGS>() == 0)
      stand_ins += fmt::format("#define {0}(...) {0}(int tilecl_stand_in)\n",
                               kernel.getInfo<CL_KERNEL_FUNCTION_NAME>());
  }
  return {program, signatures_text(compile(stand_ins + source.text, options))};
}

std::string Programs::cache_key(const std::string& source, const std::string& options) const {
  return fmt::format("{}\n{}\n{}\n{}\n{}", device_.platform, device_.name, device_.driver,
                     options + addressing_options(device_), source);
}

cl::Program Programs::load(const std::string& key, const std::string& options) const {
  const BinaryCache::Binary binary = cache_.find(key);
  if (binary.empty() || is_incomplete_binary({reinterpret_cast<const char*>(binary.data()), binary.size()}))
    return {};
  const Compilation compilation;
  try {
    cl::Program program(queues_.context(), {queues_.device()}, {binary});
    program.build({queues_.device()}, build_input(device_, {}, options).options.c_str());
    return program;
  } catch (const cl::Error&) {
    // The driver no longer takes its own binary; the source gives a new one.
    return {};
  }
}

void Programs::store(const std::string& key, const cl::Program& program) const {
  if (may_abort_on_binary_request(device_)) return;
  cache_.store(key, program.getInfo<CL_PROGRAM_BINARIES>().at(0));
}

cl::Program Programs::compile(const std::string& source, const std::string& options) const {
  const BuildInput input = build_input(device_, source, options);
  const auto [program, status, log] =
      build_source(queues_.context(), queues_.device(), input.source, input.options);
  if (status == CL_SUCCESS) return program;
  if (!is_refusal(status)) throw cl::Error(status, "clBuildProgram");
  if (const std::string defect = retried_build_defect(device_); !defect.empty()) {
    fail(Blame::machine, "{} is unusable: {}; install the driver again, or choose another device",
         device_.name, defect);
  }
  fail(Blame::request, "a kernel does not compile on {}{} ({}):\n{}", device_.name,
       status == CL_INVALID_BUILD_OPTIONS ? fmt::format(" with the options '{}'", options) : "",
       describe(cl::Error(status, "clBuildProgram")), with_original_places(device_, log, input.source));
}

}  // namespace tilecl::runtime
