#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <tilecl/io.hpp>
#include <tilecl/value.hpp>
#include <vector>

namespace tilecl {
namespace detail {
struct JobPlan;
}

using Values = std::map<std::string, Value>;

/// Evaluates one expression of the job language, such as "sum(x * y)".
TILECL_API Value evaluate(const Context& context, std::string_view expression, const Values& names = {});

/// Calls a function of the job language, such as "np.linalg.svd". The last arguments have the `keywords`.
TILECL_API Value call_function(const Context& context, std::string_view name, std::vector<Value> arguments,
                               const std::vector<std::string>& keywords = {});

/// As a job reads an input: by load(), or by load_sparse() if the file holds a sparse matrix.
TILECL_API Value load_value(const Context& context, const std::filesystem::path& path,
                            const LoadOptions& options = {});

/// As a job writes an output: by save(), except that a tuple of lines becomes the columns of a table.
TILECL_API void save_value(const Context& context, const Value& value, const std::filesystem::path& path,
                           const SaveOptions& options = {});

/// What one step, input or output of a job took.
struct StepProfile {
  std::string step{};
  double seconds = 0;
  Statistics statistics{};  ///< Of this step alone, except for the peak.
};

/// All the launches of one kernel of a job's plan.
struct KernelProfile {
  /// "map", "fold", "rows" or "repeat"; or "operation" for the kernels that a step runs at its call.
  std::string kind{};
  std::vector<std::string> steps{};  ///< Those whose work it does.
  std::uint64_t launches = 0;
  std::uint64_t bytes = 0;  ///< That it had to read or write.
};

struct RunOptions {
  /// With it, the job waits for the devices after each step. Lazy work counts for the step that needs it.
  std::function<void(const StepProfile&)> on_step{};
  /// Gets the results just before the outputs appear. If it throws, they do not.
  std::function<void(const Values&)> on_results{};
  /// Gets the plan that has run, in its order, at the end. It does not change that plan.
  std::function<void(const KernelProfile&)> on_kernel{};
  /// Gets the line of each "print" step, without a line break; in a cluster, on the first rank. Without it,
  /// the lines are the context's notices.
  std::function<void(std::string_view)> on_print{};
  /// The folder in which the run keeps what it takes to go on, and from which it does; see docs/long-runs.md.
  std::filesystem::path checkpoint{};
  double checkpoint_every = 600;  ///< In seconds.
  /// A run with checkpoints asks it often, and it must not call tilecl. Once it has said yes on any rank, the
  /// run writes a checkpoint and fails as cancelled.
  std::function<bool()> should_suspend{};
};

/// How one set of a kernel step's "tune" values did.
struct KernelTrial {
  std::string step{};
  std::map<std::string, std::string> defines{};
  double seconds = 0;   ///< The median of its runs, or 0 if it has a fault.
  std::string fault{};  ///< Why it was skipped or rejected.
  bool is_best = false;
};

struct KernelTuneOptions {
  double seconds = 300;  ///< For all the steps. Each tries sets until one has run, however long that takes.
  /// An item of a float result may differ from the first set's by this times the sum of that one's magnitude
  /// and the array's mean magnitude. Integers have to be equal.
  double tolerance = 1e-4;
  /// Gets each trial as it ends. If it throws, the search ends, and the best set so far stays stored.
  std::function<void(const KernelTrial&)> on_trial{};
};

/// A JSON job; docs/jobs.md describes the format. Copies are independent.
class TILECL_API Job {
 public:
  static Job from_file(const std::filesystem::path& path);
  /// Paths in the text are relative to `folder`.
  static Job from_text(std::string_view json, const std::filesystem::path& folder = {});

  // Each replaces what the job says about a name that it declares.
  /// `text` is a constant expression such as "2.5", "2**20" or "(3, 4)", or the text of a string param.
  void set_param(const std::string& name, std::string_view text);
  void set_input(const std::string& name, const std::filesystem::path& path);
  void set_output(const std::string& name, const std::filesystem::path& path);
  // `json` is an object of the options that a job gives beside a path. The job's other options stay.
  void set_input_options(const std::string& name, std::string_view json);
  void set_output_options(const std::string& name, std::string_view json);

  /// The names under "print", in order.
  std::vector<std::string> printed() const;

  /// Throws for whatever can be found wrong without running the job. It needs no device, and required inputs
  /// may be left out. Of the options, only the limits count, and the device, which compiles your kernels if
  /// it is there.
  void check(const ContextOptions& options = {}) const;

  /// Runs the steps and writes the outputs, all or none. `given` replaces params and inputs.
  /// Returns the outputs and the names under "print".
  Values run(const Context& context, const Values& given = {}, const RunOptions& options = {}) const;

  /// Runs the job as far as its last kernel step with "tune", and searches the sets of each such step when it
  /// is first reached. Later runs on this device take the fastest. It writes no output.
  /// Returns the trials step by step, the fastest first.
  std::vector<KernelTrial> tune(const Context& context, const Values& given = {},
                                const KernelTuneOptions& options = {}) const;

 private:
  explicit Job(std::shared_ptr<const detail::JobPlan> plan) : plan_(std::move(plan)) {}

  std::shared_ptr<const detail::JobPlan> plan_;
};

/// What `tilecl help` says of a function.
struct FunctionInfo {
  std::string name{};
  std::string family{};
  std::string signature{};  ///< Such as "sum(x, *, axis=None, keepdims=False)".
  std::string summary{};
  /// The arguments of NumPy's or SciPy's function that it refuses, unless they have their defaults.
  std::vector<std::string> lacks{};
};

/// The functions of the job language, family by family.
TILECL_API std::vector<FunctionInfo> functions();
/// An unknown name is an error that suggests a near one.
TILECL_API FunctionInfo function_named(std::string_view name);

}  // namespace tilecl
