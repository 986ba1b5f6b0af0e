#pragma once

#include <tilecl/program.hpp>

#include "host/job/language/interpreter.hpp"
#include "host/job/run/steps.hpp"

namespace tilecl::detail {

class BlockCheck;

/// Runs a job's kernel steps. A step's files are read and compiled once for each set of its defines.
class KernelSteps {
 public:
  explicit KernelSteps(Interpreter& interpreter) : interpreter_(interpreter) {}

  void run(const KernelStep& step);

 private:
  const Kernel& kernel_of(const KernelStep& step);
  /// The variable's own array, so that a sole owner is written in place. Null if it holds none.
  Array* named_array(const std::string& name);
  Argument argument(const KernelStep::Argument& given);
  /// `unmeasured` is the check of a block on whose size nothing in the step depends.
  void launch(const KernelStep& step, BlockCheck* unmeasured = nullptr);
  void run_blocks(const KernelStep& step);

  Interpreter& interpreter_;
  std::map<std::pair<const KernelStep*, std::map<std::string, std::string>>, Kernel> kernels_;
  // Kept for their capacity: a small launch takes only as long as a few dozen allocations.
  Launch launch_;
  std::vector<Argument> arguments_;
};

/// Evaluates the entry's defines.
ProgramOptions program_options(const ProgramEntry& entry, Interpreter& interpreter);
Program build_program(const ProgramEntry& entry, Interpreter& interpreter);

}  // namespace tilecl::detail
