#include "runtime/program/build.hpp"

#include "runtime/device/process.hpp"
#include "runtime/device/quirks.hpp"

namespace tilecl::runtime {

namespace {

bool is_refusal(cl_int status) {
  // NVIDIA blames the binary for what its assembler refuses, such as too much local memory.
  return status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS ||
         status == CL_INVALID_BINARY;
}

}  // namespace

Build build_source(const cl::Context& context, const cl::Device& device, const std::string& source,
                   const std::string& options) {
  constexpr int most_attempts = 4;
  const Compilation compilation;
  Build build;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    build.program = cl::Program(context, source);
    build.status = clBuildProgram(build.program(), 1, &device(), options.c_str(), nullptr, nullptr);
    build.log = is_refusal(build.status) ? build.program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device) : "";
    if (build.status != CL_BUILD_PROGRAM_FAILURE || !is_passing_failure(build.log)) break;
  }
  return build;
}

}  // namespace tilecl::runtime
