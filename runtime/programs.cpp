#include "runtime/programs.hpp"

#include "runtime/error.hpp"
#include "runtime/quirks.hpp"
#include "runtime/sources.hpp"

namespace tilecl::runtime {

Kernel& Programs::kernel(const std::string& key, const std::function<KernelSource()>& generate) {
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
  const KernelSource source = generate();
  const Trace::Span span(queues_.trace(), {"host", "kernel builds"}, source.entry);
  const cl::Program program = build(with_built_in_includes(source.text, "generated"), build_options(device_));
  return kernels_.emplace(key, Kernel{cl::Kernel(program, source.entry.c_str()), source.entry}).first->second;
}

cl::Program Programs::build(const std::string& source, const std::string& options) {
  const std::string key =
      fmt::format("{}\n{}\n{}\n{}\n{}", device_.platform, device_.name, device_.driver, options, source);
  if (const BinaryCache::Binary binary = cache_.find(key); !binary.empty()) {
    try {
      cl::Program program(queues_.context(), {queues_.device()}, {binary});
      program.build({queues_.device()}, options.c_str());
      return program;
    } catch (const cl::Error&) {
      // The driver no longer takes its own binary; the source gives a new one.
    }
  }
  cl::Program program = compile(source, options);
  cache_.store(key, program.getInfo<CL_PROGRAM_BINARIES>().at(0));
  return program;
}

cl::Program Programs::compile(const std::string& source, const std::string& options) {
  cl::Program program(queues_.context(), source);
  ++counters_.builds;
  try {
    program.build({queues_.device()}, options.c_str());
  } catch (const cl::Error& error) {
    if (error.err() != CL_BUILD_PROGRAM_FAILURE) throw;
    fail(Blame::request, "a kernel does not compile on {} (CL_BUILD_PROGRAM_FAILURE):\n{}", device_.name,
         program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(queues_.device()));
  }
  return program;
}

}  // namespace tilecl::runtime
