#pragma once

#include "host/job/language/interpreter.hpp"
#include "host/job/run/job_files.hpp"

namespace tilecl::detail {

/// Brings the values that a job saves into the form that their files take.
class OutputValues {
 public:
  OutputValues(const JobPlan& plan, const JobInputs& inputs, Interpreter& interpreter)
      : plan_(plan), inputs_(inputs), interpreter_(interpreter) {}

  /// Refuses what the output's format cannot hold. Nothing if a dry run cannot tell.
  std::optional<Saved> checked(const OutputEntry& output) const;

 private:
  /// Without a file to take labels from, the codes are written.
  std::optional<std::vector<std::string>> labels_for(const OutputEntry& output,
                                                     const std::optional<std::string>& name) const;
  /// May throw ValueUnknown.
  SaveOptions options_for(const OutputEntry& output) const;

  const JobPlan& plan_;
  const JobInputs& inputs_;
  Interpreter& interpreter_;
};

}  // namespace tilecl::detail
