#pragma once

// The one place that configures OpenCL-CLHPP. No header that host/ includes may include this one.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <string>

namespace tilecl::runtime {

/// For example "clEnqueueNDRangeKernel failed with CL_OUT_OF_RESOURCES".
std::string describe(const cl::Error& error);

}  // namespace tilecl::runtime
