#pragma once

#include <tilecl/program.hpp>

#include "host/job/interpreter.hpp"
#include "host/job/steps.hpp"

namespace tilecl::detail {

/// Runs a job's kernel steps. A step's files are read and compiled once for each set of its defines.
class KernelSteps {
 public:
  explicit KernelSteps(Interpreter& interpreter) : interpreter_(interpreter) {}

  void run(const KernelStep& step);

 private:
  /// The arrays that the step names outright. Their variables let go of them meanwhile, so that a sole owner
  /// is written in place.
  struct Named {
    std::optional<Value>* variable;
    Array array;
  };

  const Kernel& kernel_of(const KernelStep& step);
  Array* named_array(const std::string& name);
  Argument argument(const KernelStep::Argument& given);
  Invocation invocation(const KernelStep& step);
  void run_blocks(const KernelStep& step, const Kernel& kernel);
  void release_variables();
  void restore_variables();

  Interpreter& interpreter_;
  std::map<std::pair<const KernelStep*, std::map<std::string, std::string>>, Kernel> kernels_;
  std::vector<Named> named_;
};

/// Evaluates the entry's defines, and compiles it.
Program build_program(const ProgramEntry& entry, Interpreter& interpreter);

}  // namespace tilecl::detail
