#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <tilecl/error.hpp>
#include <tilecl/io.hpp>
#include <vector>

#include "host/core/refuse.hpp"
#include "host/job/run/steps.hpp"

namespace tilecl::detail {

/// A parsed job, whose names have been checked.
struct JobPlan {
  struct Param {
    std::string name;
    Value value;
  };
  struct Input {
    std::string name;
    std::optional<std::filesystem::path> path{};
    std::optional<Syntax> fallback{};
    LoadOptions options{};
    std::optional<std::string> labels{};  ///< For categories, their dictionary: by default the input's name.
    bool has_offset = false;              ///< Even one of 0 has some endings read as raw values.
    std::string definition{};  ///< The JSON of all its options, by which a checkpoint knows it again.
  };
  struct Functions {
    ProgramEntry program;
    std::vector<std::string> names;
  };
  using Output = OutputEntry;
  using Print = PrintEntry;

  std::string label;  ///< The file's name, for errors.
  std::vector<Param> params{};
  std::vector<Input> inputs{};
  std::optional<Functions> functions{};
  std::shared_ptr<const Steps> steps{};
  std::vector<std::vector<std::string>> dead_after{};  ///< For each step, the names that nothing reads later.
  std::vector<Output> outputs{};
  std::vector<Print> prints{};
  std::vector<std::pair<std::string, std::string>>
      definitions{};  ///< The JSON of each step, and of "functions".

  /// The dictionary that has this name, or else that of the input which has it. It refuses any other name.
  std::string dictionary_named(const std::string& name) const;
};

}  // namespace tilecl::detail
