#pragma once

#include "host/io/background_writes.hpp"
#include "host/job/run/output_values.hpp"

namespace tilecl::detail {

/// Runs a job's "print" and "save" steps. On a dry context it only checks them.
class ReportSteps {
 public:
  ReportSteps(Interpreter& interpreter, const OutputValues& values, const RunOptions& options)
      : interpreter_(interpreter),
        engine_(*engine_of(interpreter.context())),
        values_(values),
        options_(options),
        background_(engine_) {}

  void run(const PrintStep& step);
  void run(const SaveStep& step);

  /// Throws the failure of a file that has ended meanwhile, without waiting.
  void collect() { background_.collect(); }
  /// Waits until all the files have appeared. A run with checkpoints gets those since the last call.
  std::set<std::filesystem::path> finish();

 private:
  /// May throw ValueUnknown.
  OutputEntry filled(const SaveStep::File& file, const std::filesystem::path& folder) const;
  void check(const SaveStep& step) const;

  Interpreter& interpreter_;
  Engine& engine_;
  const OutputValues& values_;
  const RunOptions& options_;
  BackgroundWrites background_;
  std::set<std::filesystem::path> saved_;
};

}  // namespace tilecl::detail
