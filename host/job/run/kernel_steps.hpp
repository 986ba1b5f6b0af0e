#pragma once

#include <tilecl/program.hpp>

#include "host/job/language/interpreter.hpp"
#include "host/job/run/steps.hpp"
#include "host/ops/user/kernel_members.hpp"

namespace tilecl::detail {

class BlockCheck;

/// Runs a job's kernel steps. A step's files are read and compiled once for each set of its defines.
class KernelSteps {
 public:
  /// With `may_check_late`, a loop's stray writes may wait for refuse_stray_writes().
  KernelSteps(Interpreter& interpreter, bool may_check_late)
      : interpreter_(interpreter), may_check_late_(may_check_late) {}

  /// With `seconds`, it waits for each launch and adds its time there.
  void run(const KernelStep& step, double* seconds = nullptr);
  /// From now on it refuses a kernel that uses program-scope variables, which no checkpoint can read.
  void refuse_variables() { refuses_variables_ = true; }

 private:
  const Kernel& kernel_of(const KernelStep& step);
  /// The variable's own array, so that a sole owner is written in place. Null if it holds none.
  Array* named_array(const std::string& name);
  Argument argument(const KernelStep::Argument& given, bool is_written, StructMarks& marks);
  /// `unmeasured` is the check of a block on whose size nothing in the step depends.
  void launch(const KernelStep& step, BlockCheck* unmeasured = nullptr);
  /// LaunchNotes::repeat for the step's next launch.
  std::int64_t count_guarded_launch(const KernelStep& step);
  void run_blocks(const KernelStep& step);
  /// The most rows that the step's images may have, of the `rows` of its shortest array.
  std::optional<std::int64_t> most_image_rows(const KernelStep& step, std::size_t axis, std::int64_t rows);

  Interpreter& interpreter_;
  bool may_check_late_;
  bool refuses_variables_ = false;
  std::map<const KernelStep*, std::int64_t> guarded_launches_;
  std::map<std::pair<const KernelStep*, std::map<std::string, std::string>>, Kernel> kernels_;
  double* seconds_ = nullptr;
  // Kept for their capacity: a small launch takes only as long as a few dozen allocations.
  Launch launch_;
  std::vector<Argument> arguments_;
  std::vector<StructMarks> marks_;
};

/// A define's bare `float` or `int` is OpenCL C's, whereas in an expression it is NumPy's, of 64 bits.
bool names_c_type(const Syntax& define, Interpreter& interpreter);
/// The value as OpenCL C.
std::string define_text(const Value& value);
/// Those of "include", and then those of -I.
std::vector<std::filesystem::path> include_folders(const ProgramEntry& entry);
/// Its source with its includes, but without the paths, which depend on the working folder.
std::string source_without_paths(const ProgramEntry& program);
/// Evaluates the entry's defines.
ProgramOptions program_options(const ProgramEntry& entry, Interpreter& interpreter);
Program build_program(const ProgramEntry& entry, Interpreter& interpreter);

}  // namespace tilecl::detail
