#pragma once

#include <string>

#include "runtime/base/opencl.hpp"

namespace tilecl::runtime {

struct Build {
  cl::Program program;
  cl_int status = CL_SUCCESS;
  std::string log;  ///< If the compiler has refused it.
};

/// A build that fails without a complaint is tried again.
Build build_source(const cl::Context& context, const cl::Device& device, const std::string& source,
                   const std::string& options);

}  // namespace tilecl::runtime
