#pragma once

#include <optional>

#include "runtime/base/opencl.hpp"
#include "runtime/program/arguments.hpp"

namespace tilecl::runtime {

/// A kernel with its present arguments. Most are the same from launch to launch, and are not set again.
// NOLINTNEXTLINE(bugprone-exception-escape): the OpenCL wrapper's move throws if a release fails.
class BoundKernel {
 public:
  BoundKernel() = default;
  explicit BoundKernel(cl::Kernel handle) : handle_(std::move(handle)) {}

  const cl::Kernel& handle() const { return handle_; }
  void bind(cl_uint parameter, const Arguments::Item& item);
  /// Sets the parameters from `first` on.
  void bind(cl_uint first, const Arguments& arguments);

 private:
  cl::Kernel handle_;
  /// Buffers are left out, since a new one may get the handle of one that has been released.
  std::vector<std::optional<Arguments::Item>> values_;
};

}  // namespace tilecl::runtime
